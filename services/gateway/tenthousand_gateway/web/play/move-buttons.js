import { settings } from "../device/settings.js";
import { fill, h } from "../ui/dom.js";
import { settle } from "../ui/settle.js";
import { count, points } from "../ui/words.js";
import { keyName } from "./keys.js";

/** Hint, Bank and Roll. One that cannot be used can still be pressed, and then says why. */
export class MoveButtons {
  #turn;
  /** @type {number | undefined} */
  #decision;

  /** @param {import("./my-turn.js").MyTurn} turn */
  constructor(turn) {
    this.#turn = turn;
    this.hint = h("button", { class: "hint", onclick: () => turn.hint() });
    this.bank = h("button", { class: "bank", onclick: () => turn.bank() });
    this.roll = h("button", { class: "roll primary", onclick: () => turn.roll() });
    this.element = h("div", { class: "moves" }, this.hint, this.bank, this.roll);
  }

  /** @param {Rules} rules */
  show(rules) {
    const { open, appraisal, sending } = this.#turn;
    if (open && open.decision !== this.#decision) settle(this.element);
    this.#decision = open?.decision;
    const idle = !open || sending !== null;
    const banks = open && appraisal && !appraisal.noBank && points(open.at_stake + appraisal.worth);
    const missing = appraisal?.missing && `needs ${points(appraisal.missing)} more`;
    this.hint.hidden = !rules.hints;
    label(this.hint, "hint", "Hint", "", idle || !open.dice.length);
    label(this.bank, "bank", "Bank", banks || missing || "", idle || !banks);
    const throws = appraisal && !appraisal.noRoll && count(appraisal.toThrow, "die", "dice");
    label(this.roll, "roll", "Roll", throws || "", idle || !throws);
  }
}

/** @param {HTMLElement} button @param {string} action @param {string} title @param {string} detail @param {boolean} disabled */
function label(button, action, title, detail, disabled) {
  const key = keyName(settings().keys[action]);
  button.setAttribute("aria-disabled", String(disabled));
  button.setAttribute("aria-keyshortcuts", key);
  fill(
    button,
    h("b", {}, title),
    " ",
    h("small", {}, detail),
    h("kbd", { "aria-hidden": "true" }, key),
  );
}
