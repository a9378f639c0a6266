import { page } from "../kit.js";

export function dice() {
  return page({ title: "Dice" });
}
