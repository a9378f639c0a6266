import { page } from "../kit.js";

export function reports() {
  return page({ title: "Reports" });
}
