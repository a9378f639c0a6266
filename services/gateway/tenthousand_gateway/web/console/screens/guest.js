import { page } from "../kit.js";

export function guest() {
  return page({ title: "Guest" });
}
