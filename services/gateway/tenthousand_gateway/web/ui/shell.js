// What is on every screen: the top bar, the reconnecting sign and passing messages.

import { h } from "./dom.js";
import { icon } from "./icons.js";

const MESSAGE_MS = 6000;

/** Where a screen puts buttons of its own, beside the gear. */
export const barButtons = h("span");

const reconnecting = h("p", { class: "reconnecting", role: "status" });
const message = h("p", { class: "message", role: "alert" });
const cutOff = new Set();
let messageTimer = 0;

/** Gives the element that screens go in. @param {() => void} openSettings */
export function buildShell(openSettings) {
  const main = h("main");
  const mark = h("span", { class: "face", "data-face": 5 });
  const bar = h(
    "header",
    { class: "bar" },
    h("a", { class: "brand", href: "/", "aria-label": "Ten Thousand, home" }, mark, "Ten Thousand"),
    barButtons,
    iconButton("gear", "Settings", openSettings),
    reconnecting,
    message,
  );
  document.body.append(bar, main);
  return main;
}

/** @param {Parameters<typeof icon>[0]} shape @param {string} label @param {(event: Event) => unknown} onclick */
export function iconButton(shape, label, onclick) {
  return h(
    "button",
    { class: "round", type: "button", "aria-label": label, title: label, onclick },
    icon(shape),
  );
}

/** The sign shows while any `source` is cut off. @param {object} source @param {boolean} lost */
export function setReconnecting(source, lost) {
  if (lost) cutOff.add(source);
  else cutOff.delete(source);
  const text = cutOff.size ? "Reconnecting…" : "";
  if (reconnecting.textContent !== text) reconnecting.textContent = text;
}

/** @param {string} text */
export function showMessage(text) {
  raiseMessage();
  message.textContent = text;
  clearTimeout(messageTimer);
  messageTimer = setTimeout(() => (message.textContent = ""), MESSAGE_MS);
}

/** An open dialog covers the rest of the page and hides it from screen readers. */
export function raiseMessage() {
  const top = [...document.querySelectorAll(".bar, dialog[open]")].at(-1);
  if (message.parentElement !== top) top?.append(message);
}

/** @param {string} title */
export function setTitle(title) {
  document.title = title ? `${title} · Ten Thousand` : "Ten Thousand";
}
