import { page } from "../kit.js";

export function table() {
  return page({ title: "Table" });
}
