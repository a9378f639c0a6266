// The rows of Open tables. A row keeps its height as people come and go, and when its table has gone.

import { action } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { go } from "../ui/router.js";
import { SeatNames, capital, count, points } from "../ui/words.js";

/**
 * `update` gets no table once that has left the list.
 * @typedef {{element: HTMLElement, update(table: PublicTable | undefined): void}} Row
 */

/** @type {{[Rule in keyof Rules]: (value: Rules[Rule]) => string}} */
const RULE_IN_WORDS = {
  target: (value) => `to ${points(value)}`,
  opening: (value) => (value ? `${points(value)} to open` : "no opening"),
  minimum_bank: (value) => (value ? `banks from ${points(value)}` : "any bank"),
  turn_seconds: (value) => (value ? `${value} s a turn` : "no clock"),
  three_pairs: (value) => `three pairs ${points(value)}`,
  straight: (value) => `straight ${points(value)}`,
  two_triples: (value) => (value ? `two triples ${points(value)}` : "no bonus for two triples"),
  four_and_pair: (on) => `four and a pair ${on ? "count" : "do not count"} as three pairs`,
  must_roll_hot_dice: (on) => `hot dice ${on ? "must be rolled" : "can be banked"}`,
  stray_dice: (value) => (value === "return" ? "stray dice go back" : "kept dice must score"),
  hints: (on) => (on ? "hints" : "no hints"),
};

/**
 * @param {PublicTable} table @param {Presets["presets"]} presets
 * @param {(id: string) => Promise<void>} sit
 */
export function lobbyRow(table, presets, sit) {
  return row(table, presets, "Take a seat", sit, (now) => {
    if (!now?.free_seats) return { state: now ? "Full" : "No longer open", isOn: false };
    return { state: `${count(now.free_seats, "seat")} free`, isOn: true };
  });
}

/** @param {PublicTable} table @param {Presets["presets"]} presets */
export function gameRow(table, presets) {
  /** @param {string} id */
  const watch = async (id) => go(`/table/${id}`);
  return row(table, presets, "Watch", watch, (now) => ({
    state: now ? count(now.seats.length, "player") : "Over or paused",
    isOn: Boolean(now),
  }));
}

/**
 * @param {PublicTable} table @param {Presets["presets"]} presets
 * @param {string} label @param {(id: string) => Promise<void>} enter
 * @param {(now: PublicTable | undefined) => {state: string, isOn: boolean}} stateOf
 * @returns {Row}
 */
function row(table, presets, label, enter, stateOf) {
  const title = h("b");
  const company = h("small", { class: "company" });
  const state = h("small", { class: "state" });
  const rules = h("small", { class: "quiet" });
  const id = `about-${table.phase}-${table.id}`;
  const onTap = async () => stateOf(latest).isOn && enter(table.id);
  const button = action(label, onTap, { "aria-describedby": id });
  const words = h("div", { class: "grow", id }, title, " ", company, " ", state, " ", rules);
  /** @type {PublicTable | undefined} */
  let latest;

  /** @param {PublicTable | undefined} now */
  const update = (now) => {
    const { state: text, isOn } = stateOf((latest = now));
    fill(state, text);
    button.setAttribute("aria-disabled", String(!isOn));
    if (!now) return;
    const names = new SeatNames(now.seats, null);
    /** The host, then the other people, then the bots. @param {PublicTable["seats"][0]} each */
    const rank = ({ seat, bot }) => (seat === now.host ? 0 : bot ? 2 : 1);
    const [first, ...others] = [...now.seats]
      .sort((a, b) => rank(a) - rank(b))
      .map(({ seat }) => seat);
    fill(title, names.line(first, `${names.whose(first)} table`));
    const more = others.length > 1 ? ` +${others.length - 1}` : "";
    const second = others.length > 0 && names.line(others[0], names.name(others[0]) + more);
    fill(company, second ? [h("span", {}, "With "), second] : "Nobody else yet");
    fill(rules, rulesOf(now, presets));
  };
  update(table);
  return { element: h("li", {}, words, button), update };
}

/** The preset, and how the table differs from it. @param {PublicTable} table @param {Presets["presets"]} presets */
function rulesOf({ preset, rules }, presets) {
  /** @template {keyof Rules} Rule @param {Rule} rule */
  const change = (rule) =>
    rules[rule] === presets[preset].rules[rule] ? [] : RULE_IN_WORDS[rule](rules[rule]);
  const changes = /** @type {(keyof Rules)[]} */ (Object.keys(RULE_IN_WORDS)).flatMap(change);
  return [capital(preset), ...changes].join(" · ");
}
