import { page } from "../kit.js";

export function now() {
  return page({ title: "Now" });
}
