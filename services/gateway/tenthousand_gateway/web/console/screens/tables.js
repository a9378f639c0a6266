import { page } from "../kit.js";

export function tables() {
  return page({ title: "Tables" });
}
