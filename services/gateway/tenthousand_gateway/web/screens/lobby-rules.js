// The lobby's rules: controls for the host, and words for the others.

import { recall, remember } from "../device/storage.js";
import { showingErrors } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { rulesInFull } from "../ui/scoring.js";
import { ruleControls } from "./house-rules.js";

export class LobbyRules {
  element = h("section", { class: "card stack" });
  /** The preset's time for a turn, once it is known. @type {number | undefined} */
  usualSeconds;
  #aboutClock = h("p", { class: "quiet" }, "With only bots, there is no clock unless you set one.");
  /** The rules that the controls show, or "" while there are no controls. */
  #controlled = "";
  /** The rules that were sent last, until they are answered. @type {Rules | null} */
  #sent = null;
  #link;
  #changed;

  /** @param {import("../api/table-link.js").TableLink} link @param {() => void} changed */
  constructor(link, changed) {
    this.#link = link;
    this.#changed = changed;
  }

  /**
   * Whether the host is alone with bots and has not chosen a clock. The table keeps its clock until
   * the start, since a friend may still come.
   */
  get dropsClock() {
    const { id, seats, rules } = this.#link.view;
    const people = seats.filter((seat) => seat.guest).length;
    const chosen = rules.turn_seconds !== this.usualSeconds || recall("chose-clock") === id;
    return people === 1 && seats.length > 1 && !chosen;
  }

  /** The rules that the game would have if it started now. */
  get atStart() {
    const rules = this.#sent ?? this.#link.view.rules;
    return this.dropsClock ? { ...rules, turn_seconds: 0 } : rules;
  }

  /** @param {boolean} isHost */
  show(isHost) {
    const rules = this.atStart;
    this.#aboutClock.hidden = !this.dropsClock;
    if (!isHost) {
      this.#controlled = "";
      fill(this.element, h("h2", {}, "Rules"), rulesInFull(this.#link.view.rules));
    } else if (this.#controlled !== JSON.stringify(rules)) {
      this.#controlled = JSON.stringify(rules);
      const { plain, rest } = ruleControls(rules, (change) => this.#send(change));
      const open = this.element.querySelector("details")?.open;
      const more = h("details", { open }, h("summary", {}, "More house rules"), rest);
      this.element.replaceChildren(h("h2", {}, "Rules"), ...plain, this.#aboutClock, more);
    }
  }

  /** @param {Partial<Rules>} change */
  async #send(change) {
    const { id, rules: now } = this.#link.view;
    // The log cannot show that the host chose the preset's own clock.
    if ("turn_seconds" in change) remember("chose-clock", id);
    const rules = (this.#sent = { ...(this.#sent ?? now), ...change });
    this.#controlled = JSON.stringify(this.atStart);
    await showingErrors(this.#link.send({ type: "set_rules", rules }));
    if (this.#sent === rules) this.#sent = null;
    this.#changed();
  }
}
