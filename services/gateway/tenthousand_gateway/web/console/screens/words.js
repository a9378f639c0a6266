import { page } from "../kit.js";

export function words() {
  return page({ title: "Forbidden words" });
}
