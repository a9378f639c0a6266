// Redrawing in place, so that a refresh keeps the reader's focus, selection and scrolling.

import { h } from "../../ui/dom.js";

/** These only hold other things. Anything else may have listeners, so it is replaced whole. */
const CONTAINERS = "div, section, header, p, span, ul, ol, li, dl, dd, table, tbody, tr, td, th";

/**
 * Makes `parent` show the children, and keeps each node that already looks right. A kept button
 * keeps its old listener, so a row with buttons needs a `data-row` that says what it is about.
 * @param {Element} parent @param {import("../../ui/dom.js").Child[]} children
 */
export function patch(parent, ...children) {
  patchChildren(parent, h("div", {}, ...children));
}

/** @param {Node} parent @param {Node} model */
function patchChildren(parent, model) {
  const old = byKey(parent);
  const wanted = [...byKey(model)].map(([key, fresh]) => updated(old.get(key), fresh));
  for (const node of [...parent.childNodes]) if (!wanted.includes(node)) node.remove();
  wanted.forEach((node, at) => {
    if (parent.childNodes[at] !== node) parent.insertBefore(node, parent.childNodes[at] ?? null);
  });
}

/** @param {Node | undefined} old @param {Node} fresh */
function updated(old, fresh) {
  if (old?.isEqualNode(fresh)) return old;
  const isContainer = old instanceof HTMLElement && old.matches(CONTAINERS);
  if (!isContainer || !old.cloneNode().isEqualNode(fresh.cloneNode())) return fresh;
  patchChildren(old, fresh);
  return old;
}

/** Children are told apart by their `data-row` or their tag, and then by their order. @param {Node} parent */
function byKey(parent) {
  /** @type {Map<string, number>} */
  const seen = new Map();
  return new Map(
    [...parent.childNodes].map((node) => {
      const kind = (node instanceof HTMLElement && node.dataset.row) || node.nodeName;
      seen.set(kind, (seen.get(kind) ?? 0) + 1);
      return [`${seen.get(kind)} ${kind}`, node];
    }),
  );
}
