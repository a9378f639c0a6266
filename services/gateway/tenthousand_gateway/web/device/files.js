import { h } from "../ui/dom.js";

/** Offers a download. @param {string} name @param {string} type @param {BlobPart} content */
export function saveFile(name, type, content) {
  const href = URL.createObjectURL(new Blob([content], { type }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
