import { page } from "../kit.js";

export function ranking() {
  return page({ title: "Ranking" });
}
