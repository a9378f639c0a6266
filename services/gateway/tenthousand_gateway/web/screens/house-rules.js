// The host's controls for the rules. Each offers the common values and the current one.

import { labelled, segments, toggle } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { points } from "../ui/words.js";

/** @param {string} none @returns {(value: number) => string} */
const orElse = (none) => (value) => (value ? points(value) : none);

/** @param {number} seconds */
const clockInWords = (seconds) =>
  !seconds ? "No clock" : seconds % 60 ? `${seconds} s` : `${seconds / 60} min`;

/**
 * @param {Rules} rules @param {(change: Partial<Rules>) => void} changed
 * @returns {{plain: HTMLElement[], rest: HTMLElement[]}} those for plain view, and those to fold away
 */
export function ruleControls(rules, changed) {
  /** @param {keyof Rules} rule @param {unknown} value @returns {void} */
  const set = (rule, value) => changed({ [rule]: value });
  /** @param {keyof Rules} rule @param {number[]} usual */
  const offered = (rule, usual) =>
    [...new Set([...usual, Number(rules[rule])])].sort((a, b) => a - b);

  /** @param {string} label @param {keyof Rules} rule @param {number[]} usual @param {(value: number) => string} [words] */
  const menu = (label, rule, usual, words = points) => {
    const options = offered(rule, usual).map((value) =>
      h("option", { value, selected: value === rules[rule] }, words(value)),
    );
    const select = h("select", {}, options);
    select.addEventListener("change", () => set(rule, Number(select.value)));
    return labelled(label, select);
  };
  /** @type {[number, string][]} */
  const openings = offered("opening", [0, 500, 1000]).map((value) => [value, orElse("Any")(value)]);
  const bonuses = [500, 750, 1000, 1500, 2000, 2500, 3000];

  return {
    plain: [
      segments("First bank needs", openings, rules.opening, (value) => set("opening", value)),
      menu(
        "Every bank needs",
        "minimum_bank",
        [0, 200, 250, 300, 350, 400, 500, 750, 1000],
        orElse("Any"),
      ),
      menu("Time for a turn", "turn_seconds", [0, 20, 30, 45, 60, 90, 120, 300, 600], clockInWords),
    ],
    rest: [
      menu("Play to", "target", [2000, 3000, 4000, 5000, 7500, 10_000, 15_000, 20_000]),
      menu("Three pairs", "three_pairs", bonuses),
      menu("Straight", "straight", bonuses),
      menu("Two triples", "two_triples", [0, 1500, 2000, 2500, 3000], orElse("No bonus")),
      toggle("Four alike and a pair count as three pairs", rules.four_and_pair, (on) =>
        set("four_and_pair", on),
      ),
      toggle("Hot dice must be rolled again", rules.must_roll_hot_dice, (on) =>
        set("must_roll_hot_dice", on),
      ),
      toggle("Chosen dice that score nothing just go back", rules.stray_dice === "return", (on) =>
        set("stray_dice", on ? "return" : "refuse"),
      ),
      toggle("Allow hints", rules.hints, (on) => set("hints", on)),
    ],
  };
}
