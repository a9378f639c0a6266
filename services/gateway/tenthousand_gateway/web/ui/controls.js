import { myName, rename } from "../api/guest.js";
import { Problem } from "../api/client.js";
import { openDialog } from "./dialog.js";
import { h } from "./dom.js";
import { showMessage } from "./shell.js";

let lastId = 0;
/** Shows a name that was changed elsewhere, in the newest name field. */
let followName = () => {};
addEventListener("name", () => followName());
/** @type {ReturnType<typeof nameField> | undefined} */
let newestNameField;

/** Awaits the work, and shows any refusal to the player. @param {Promise<unknown>} work */
export async function showingErrors(work) {
  try {
    await work;
  } catch (error) {
    if (error instanceof Problem) showRefusal(error);
    else if (!(error instanceof DOMException && error.name === "AbortError")) throw error;
  }
}

/** @param {Problem} problem */
function showRefusal({ code, message }) {
  if (code === "maintenance") openDialog("Closed for maintenance", h("p", {}, message));
  else if (code !== "name_refused") showMessage(message);
  else if (newestNameField?.isConnected) newestNameField.refuse(message);
  else {
    const form = nameForm(message, () => dialog.close());
    const dialog = openDialog("Choose another name", form);
  }
}

/**
 * For a screen with no name field, when the name that was made up for the player is refused.
 * @param {string} reason @param {() => void} done
 */
export function nameForm(reason, done) {
  const field = nameField();
  field.refuse(reason);
  return [field, field.guard(h("button", { class: "primary", onclick: done }, "Use this name"))];
}

/**
 * A button that ignores taps until its work is done.
 * @param {import("./dom.js").Child} label @param {() => Promise<unknown>} work
 * @param {import("./dom.js").Attributes} [attributes]
 */
export function action(label, work, attributes = {}) {
  const button = h("button", { type: "button", ...attributes }, label);
  button.addEventListener("click", async () => {
    if (button.hasAttribute("aria-busy")) return;
    button.setAttribute("aria-busy", "true");
    await showingErrors(work()).finally(() => button.removeAttribute("aria-busy"));
  });
  return button;
}

/**
 * A row of radio buttons.
 * @template Value
 * @param {string} legend @param {[Value, import("./dom.js").Child][]} options @param {Value} chosen
 * @param {(value: Value) => void} choose
 */
export function segments(legend, options, chosen, choose) {
  const name = `choice-${++lastId}`;
  const labels = options.map(([value, label]) => {
    const onchange = () => choose(value);
    const input = h("input", {
      type: "radio",
      name,
      value: String(value),
      checked: value === chosen,
      onchange,
    });
    return h("label", {}, input, h("span", {}, label));
  });
  return h("fieldset", {}, h("legend", {}, legend), h("div", { class: "segments" }, labels));
}

/** @param {string} label @param {boolean} on @param {(on: boolean) => void} change */
export function toggle(label, on, change) {
  const input = h("input", {
    type: "checkbox",
    checked: on,
  });
  input.addEventListener("change", () => change(input.checked));
  return h("label", { class: "setting" }, h("span", {}, label), input);
}

/** @param {string} label @param {HTMLElement} control */
export function labelled(label, control) {
  control.id = `control-${++lastId}`;
  return h("div", { class: "setting" }, h("label", { for: control.id }, label), control);
}

/**
 * The placeholder is a screen high, so that no visible button moves when the content arrives.
 * @param {HTMLElement} box @param {Promise<import("./dom.js").Child>} content
 */
export async function fillLater(box, content) {
  box.replaceChildren(h("p", { class: "quiet awaited", role: "status" }, "Working it out…"));
  try {
    box.replaceChildren(...h("div", {}, await content).childNodes);
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    box.replaceChildren(h("p", { role: "alert" }, error.message));
  }
}

/** A part of a page that is only worked out when it is opened. @param {string} title @param {() => Promise<import("./dom.js").Child>} load */
export function lazyDetails(title, load) {
  const body = h("div", { class: "stack" });
  const details = h("details", { class: "card" }, h("summary", {}, title), body);
  details.addEventListener("toggle", async () => {
    history.replaceState({ ...history.state, [title]: details.open }, ""); // for the Back button
    if (details.open) await fillLater(body, load());
  });
  details.open = Boolean(history.state?.[title]);
  return details;
}

/** The line under a field that says why its text was refused. @param {HTMLInputElement} input */
export function refusal(input) {
  const element = h("p", { class: "problem", role: "alert", id: `problem-${++lastId}` });
  /** @param {string} reason */
  const say = (reason) => {
    element.textContent = reason;
    input.setAttribute("aria-invalid", String(reason !== ""));
  };
  input.setAttribute("aria-describedby", element.id);
  // Typing clears the line, because clearing it later would move the button that is being tapped.
  input.addEventListener("input", () => say(""));
  return { element, say };
}

/**
 * A name that is refused stays in the field, beside the reason.
 * @returns {HTMLElement & {guard<Part extends HTMLElement>(part: Part): Part, refuse(reason: string): void}}
 */
export function nameField() {
  const input = h("input", {
    value: myName(),
    autocomplete: "nickname",
    dir: "auto",
    enterkeyhint: "done",
  });
  const problem = refusal(input);
  const field = h("div", { class: "name" }, labelled("Your name", input), problem.element);
  /** @type {string | null} */
  let accepted = input.value;
  let saving = Promise.resolve();

  const send = async () => {
    const typed = input.value;
    if (typed === accepted) return;
    try {
      await rename(typed);
      accepted = typed;
      problem.say("");
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      if (input.isConnected) problem.say(error.message);
      else showMessage(`${error.message} You are still ${myName()}.`);
    }
  };
  followName = () => {
    if (input.value === accepted) input.value = accepted = myName();
  };
  const save = () => (saving = saving.then(send));
  input.addEventListener("focus", () => input.select());
  input.addEventListener("change", save);

  const focus = () => {
    input.focus();
    field.scrollIntoView({ block: "nearest" });
  };
  /** @param {string} reason */
  const refuse = (reason) => {
    accepted = null;
    problem.say(reason);
    focus();
  };

  /** @param {Event} event */
  const holdBack = async (event) => {
    const tapped = /** @type {Element} */ (event.target).closest("a, button");
    if (input.value === accepted || field.hidden || !(tapped instanceof HTMLElement)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    await save();
    if (input.value !== accepted) focus();
    else if (tapped.isConnected) tapped.click();
  };
  /**
   * Makes the buttons and links in `part` work only once the name in the field is accepted.
   * @template {HTMLElement} Part @param {Part} part
   */
  const guard = (part) => {
    part.addEventListener("click", holdBack, { capture: true });
    return part;
  };
  return (newestNameField = Object.assign(field, { guard, refuse }));
}
