import { page } from "../kit.js";

export function usage() {
  return page({ title: "Usage" });
}
