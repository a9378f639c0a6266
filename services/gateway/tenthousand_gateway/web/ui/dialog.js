import { h } from "./dom.js";
import { settle } from "./settle.js";
import { iconButton, raiseMessage } from "./shell.js";

/** @param {string} title @param {import("./dom.js").Child[]} children */
export function openDialog(title, ...children) {
  /** @returns {void} */
  const close = () => dialog.close();
  const top = h("div", { class: "row" }, h("h2", {}, title), iconButton("close", "Close", close));
  const dialog = h(
    "dialog",
    { "aria-label": title },
    h("div", { class: "stack" }, top, ...children),
  );
  dialog.addEventListener("click", (event) => {
    if (event.target === dialog) close();
    if (!dialog.open) settle(document.body);
  });
  dialog.addEventListener("close", () => {
    raiseMessage();
    dialog.remove();
  });
  document.body.append(dialog);
  dialog.showModal();
  settle(dialog);
  return dialog;
}

/**
 * Asks a yes-or-no question. The `no` button has the focus, since it is the safe one.
 * @param {string} title @param {string} text @param {string} yes @param {string} no
 * @returns {Promise<boolean>}
 */
export function confirmed(title, text, yes, no) {
  const buttons = h(
    "div",
    { class: "pair" },
    h("button", { onclick: () => dialog.close("yes") }, yes),
    h("button", { class: "primary", autofocus: true, onclick: () => dialog.close() }, no),
  );
  const dialog = openDialog(title, h("p", { id: "question" }, text), buttons);
  dialog.setAttribute("aria-describedby", "question");
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"));
  });
}
