import { page } from "../kit.js";

export function maintenance() {
  return page({ title: "Maintenance" });
}
