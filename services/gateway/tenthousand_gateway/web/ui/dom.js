// Building elements. No markup is ever parsed, so whatever a player typed stays text.

import { settle } from "./settle.js";
import { withBase } from "./site.js";

/**
 * @typedef {Node | string | number | false | null | undefined} Leaf
 * @typedef {Leaf | Leaf[]} Child
 * @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} Attributes
 */

/**
 * An attribute named `onclick` or the like is a listener, and a false one is left out. An `href`
 * or `src` that starts with a slash gets the site's base path.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Attributes} [attributes] @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  return populate(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
export function svg(tag, attributes, ...children) {
  return populate(
    document.createElementNS("http://www.w3.org/2000/svg", tag),
    attributes,
    children,
  );
}

/**
 * Replaces only the children that differ, so that an update does not swallow a tap or repeat itself
 * to a screen reader. The focus goes back to the element with the same `data-key`. A button that
 * takes another's place settles.
 * @param {Element} parent @param {Child[]} children
 */
export function fill(parent, ...children) {
  const key = /** @type {HTMLElement | null} */ (document.activeElement)?.dataset?.key;
  const before = controlsIn(parent).map(nameOf);
  const fresh = nodes(children);
  const old = [...parent.childNodes];
  for (const extra of old.splice(fresh.length)) if (!fresh.includes(extra)) extra.remove();
  fresh.forEach((node, place) => {
    const there = parent.childNodes[place];
    if (!there) parent.append(node);
    else if (!there.isEqualNode(node)) there.replaceWith(node);
  });
  while (parent.childNodes.length > fresh.length) parent.lastChild?.remove();
  controlsIn(parent).forEach((control, place, all) => {
    if (all.length < before.length || nameOf(control) !== before[place]) settle(control);
  });
  if (key && document.activeElement === document.body) {
    /** @type {HTMLElement | null} */ (parent.querySelector(`[data-key="${key}"]`))?.focus();
  }
}

/** A controller that is also aborted when `outer` is. @param {AbortSignal} outer */
export function childController(outer) {
  const inner = new AbortController();
  outer.addEventListener("abort", () => inner.abort(), { signal: inner.signal });
  return inner;
}

/** @param {number} ms @param {AbortSignal} signal @param {() => void} tick */
export function every(ms, signal, tick) {
  if (signal.aborted) return;
  const timer = setInterval(tick, ms);
  signal.addEventListener("abort", () => clearInterval(timer));
}

/** @param {Element} parent */
function controlsIn(parent) {
  return [...parent.querySelectorAll("button, a")];
}

/** @param {Element} control */
function nameOf(control) {
  return control.getAttribute("aria-label") ?? control.textContent;
}

/** @template {Element} Made @param {Made} element @param {Attributes} attributes @param {Child[]} children */
function populate(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value === true) element.setAttribute(name, "");
    else if (value && (name === "href" || name === "src"))
      element.setAttribute(name, withBase(String(value)));
    else if (value !== false && value != null) element.setAttribute(name, String(value));
  }
  element.append(...nodes(children));
  return element;
}

/** @param {Child[]} children */
function nodes(children) {
  return children
    .flat()
    .filter((child) => child !== false && child != null && child !== "")
    .map((child) => (child instanceof Node ? child : document.createTextNode(String(child))));
}
