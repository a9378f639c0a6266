import { page } from "../kit.js";

export function guests() {
  return page({ title: "Guests" });
}
