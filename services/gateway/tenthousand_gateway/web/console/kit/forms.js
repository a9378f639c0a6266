// Controls that change something. Each refreshes the screen once its work has succeeded.

import { Problem } from "../../api/client.js";
import { openDialog } from "../../ui/dialog.js";
import { h } from "../../ui/dom.js";
import { showMessage } from "../../ui/shell.js";
import { refresh } from "./loading.js";

const MAX_REASON_LENGTH = 200;

/** @typedef {import("../../ui/dom.js").Child} Child */

/** @param {string} label @param {HTMLElement} control */
export function field(label, control) {
  const text = h("span", {}, label);
  return control.matches("[type=checkbox]")
    ? h("label", { class: "check" }, control, text)
    : h("label", { class: "field" }, text, control);
}

/** @param {import("../../ui/dom.js").Attributes} [attributes] */
export function reasonInput(attributes) {
  return h("input", {
    maxlength: MAX_REASON_LENGTH,
    autocomplete: "off",
    dir: "auto",
    ...attributes,
  });
}

/**
 * A refusal shows as a passing message.
 * @param {Child} label @param {() => unknown} work @param {import("../../ui/dom.js").Attributes} [attributes]
 */
export function button(label, work, attributes = {}) {
  const element = h("button", { type: "button", ...attributes }, label);
  element.addEventListener("click", () => perform(element, work, showMessage));
  return element;
}

/**
 * A refusal shows above the buttons, and what was typed stays.
 * @param {{submit: string, work: () => unknown, danger?: boolean, beside?: Child}} how
 * @param {Child[]} children
 */
export function form({ submit, work, danger, beside }, ...children) {
  const problem = h("p", { class: "problem", role: "alert" });
  const send = h("button", { class: danger ? "primary danger" : "primary" }, submit);
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    problem.textContent = "";
    perform(send, work, (text) => (problem.textContent = text));
  };
  const buttons = h("div", { class: "tools" }, send, beside);
  return h("form", { class: "stack", onsubmit }, ...children, problem, buttons);
}

/**
 * A dialog that asks why, and stays open until `work` has succeeded.
 * @param {object} how
 * @param {string} how.title
 * @param {Child} how.text What will happen, and to whom.
 * @param {string} how.submit
 * @param {(reason: string) => Promise<unknown>} how.work
 * @param {string} [how.done] A passing message for afterwards.
 * @param {boolean} [how.danger]
 * @param {boolean} [how.optional] Whether the reason may be "".
 */
export function askReason({ title, text, submit, work, done, danger, optional }) {
  const reason = reasonInput({ required: !optional, autofocus: true });
  const finish = async () => {
    await work(reason.value.trim());
    dialog.close();
    if (done) showMessage(done);
  };
  const cancel = h("button", { type: "button", onclick: () => dialog.close() }, "Cancel");
  const dialog = openDialog(
    title,
    h("p", {}, text),
    form(
      { submit, danger, work: finish, beside: cancel },
      field(optional ? "Reason (optional)" : "Reason", reason),
    ),
  );
}

/** @param {HTMLElement} control @param {() => unknown} work @param {(text: string) => void} refused */
async function perform(control, work, refused) {
  if (control.ariaBusy) return;
  control.ariaBusy = "true";
  try {
    await work();
    refresh();
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    refused(error.message);
  } finally {
    control.ariaBusy = null;
  }
}
