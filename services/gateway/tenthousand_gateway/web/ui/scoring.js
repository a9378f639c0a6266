// Dice drawn flat, and what a table's rules say in words.

import { h } from "./dom.js";
import { points } from "./words.js";

/** @param {Dice} dice */
export function faces(dice) {
  const drawn = dice.map((face) => h("span", { class: "face", "data-face": face }));
  return h("span", { class: "faces", role: "img", "aria-label": dice.join(" ") }, drawn);
}

/** @param {Rules} rules */
export function scoringList(rules) {
  /** @type {([Dice, string, string] | false)[]} */
  const rows = [
    [[1], "Each 1", "100"],
    [[5], "Each 5", "50"],
    [[1, 1, 1], "Three 1s", "1,000"],
    [[4, 4, 4], "Three alike", "face × 100"],
    [[4, 4, 4, 4], "Each extra die", "doubles it"],
    [[2, 2, 3, 3, 6, 6], "Three pairs", points(rules.three_pairs)],
    [[1, 2, 3, 4, 5, 6], "Straight", points(rules.straight)],
    rules.two_triples > 0 && [
      [2, 2, 2, 3, 3, 3],
      "Two triples",
      `at least ${points(rules.two_triples)}`,
    ],
    rules.four_and_pair && [[2, 2, 2, 2, 6, 6], "Four and a pair", points(rules.three_pairs)],
  ];
  const items = rows.map(
    (row) => row && h("li", {}, faces(row[0]), h("span", {}, row[1]), h("b", {}, row[2])),
  );
  return h("ul", { class: "scoring" }, items);
}

/** @param {Rules} rules */
export function bankingInWords({ opening, minimum_bank, must_roll_hot_dice }) {
  return sentences(
    opening > minimum_bank && `Your first bank needs ${points(opening)}.`,
    minimum_bank > 0 && `Every bank needs ${points(minimum_bank)}.`,
    must_roll_hot_dice && "Hot dice must be rolled again.",
  );
}

/** @param {Rules} rules */
export function endingInWords({ target, turn_seconds }) {
  return sentences(
    `When someone reaches ${points(target)}, the others get one last turn. The highest total wins.`,
    turn_seconds > 0 && `A turn has ${turn_seconds} seconds.`,
  );
}

/** @param {Rules} rules */
export function rulesInShort({ opening, minimum_bank, turn_seconds, hints }) {
  const parts = [
    opening ? `${points(opening)} to open` : "No opening",
    minimum_bank > 0 && `banks from ${points(minimum_bank)}`,
    turn_seconds ? `${turn_seconds} s a turn` : "no clock",
    hints && "hints",
  ];
  return parts.filter(Boolean).join(" · ");
}

/** All of a table's rules. @param {Rules} rules */
export function rulesInFull(rules) {
  const rest = sentences(
    rules.stray_dice === "return"
      ? "Chosen dice that score nothing go back."
      : "Every die you keep must score.",
    rules.turn_seconds === 0 && "There is no clock.",
    rules.hints ? "Hints are on." : "Hints are off.",
  );
  return [
    scoringList(rules),
    h("p", {}, sentences(bankingInWords(rules), endingInWords(rules), rest)),
  ];
}

/** @param {(string | false)[]} parts */
export function sentences(...parts) {
  return parts.filter(Boolean).join(" ");
}
