import { h } from "./dom.js";

const RIGHT_TO_LEFT = /[\u0590-\u08ff\u200f\ufb1d-\ufdff\ufe70-\ufefc]/;
const LIST = new Intl.ListFormat("en-GB");

/** @param {number} number */
export function points(number) {
  return number.toLocaleString("en");
}

/** @param {number} number @param {string} one @param {string} [many] */
export function count(number, one, many = `${one}s`) {
  return `${points(number)} ${number === 1 ? one : many}`;
}

/** @param {string[]} items */
export function listed(items) {
  return LIST.format(items);
}

/** @param {string} word */
export function capital(word) {
  return word[0].toUpperCase() + word.slice(1);
}

/** @param {number} share */
export function percent(share) {
  return `${(share * 100).toFixed(1)}%`;
}

/** @param {string} day */
export function dayInWords(day) {
  return new Date(day).toLocaleDateString("en-GB", { dateStyle: "long", timeZone: "UTC" });
}

/** @param {import("../api/client.js").Notice} notice */
export function noticeInWords({ message, closed }) {
  return `${closed ? "Closed to new games: " : ""}${message ?? ""}`;
}

/**
 * Isolates a right-to-left name, so that it cannot reorder the sentence around it.
 * @param {string | null} name
 */
export function nameInText(name) {
  if (name === null) return "Someone";
  return RIGHT_TO_LEFT.test(name) ? `\u2068${name}\u2069` : name;
}

/**
 * A name that is shortened, at its own end, if it does not fit. The number that tells namesakes
 * apart is kept.
 * @param {string} label @returns {[HTMLElement, string | undefined]}
 */
function playerName(label) {
  const [, name, number] = /^(.+?)( \d)?$/s.exec(label) ?? [];
  return [h("bdi", { class: "player-name" }, name), number];
}

/** Names for a table's seats, with "you" for this device's own. */
export class SeatNames {
  /** @param {Pick<NamedSeat, "seat" | "label">[]} seats @param {number | null} me */
  constructor(seats, me) {
    this.seats = seats;
    this.me = me;
  }

  /** It changes when any name does. */
  get key() {
    return JSON.stringify([this.me, this.seats.map((seat) => seat.label)]);
  }

  /** @param {number} number */
  name(number) {
    return nameInText(this.#labelOf(number));
  }

  /**
   * A sentence that starts with this seat's name, on one line. Only the name is ever shortened.
   * @param {number} number @param {string} sentence
   */
  line(number, sentence) {
    const name = this.name(number);
    if (number === this.me || !sentence.startsWith(name)) return h("span", {}, sentence);
    const [shortened, suffix = ""] = playerName(this.#labelOf(number));
    const rest = suffix + sentence.slice(name.length);
    return h("span", { class: "named" }, shortened, rest && h("span", {}, rest));
  }

  /** @param {number} number */
  label(number) {
    return this.name(number) + (number === this.me ? " (you)" : "");
  }

  /** @param {number} number */
  who(number) {
    return number === this.me ? "You" : this.name(number);
  }

  /** "You roll" or "Ana rolls". @param {number} number @param {string} verb @param {string} [theirs] */
  does(number, verb, theirs = `${verb}s`) {
    return `${this.who(number)} ${number === this.me ? verb : theirs}`;
  }

  /** @param {number} number */
  whose(number) {
    return number === this.me ? "Your" : `${this.name(number)}’s`;
  }

  /** @param {number[]} winners */
  outcome(winners) {
    if (winners.length === 1) return this.does(winners[0], "win");
    const mineFirst = [...winners].sort((a, b) => Number(b === this.me) - Number(a === this.me));
    return `${listed(mineFirst.map((seat) => this.who(seat)))} share the win`;
  }

  /** @param {number} number */
  #labelOf(number) {
    return this.seats.find((each) => each.seat === number)?.label ?? "Someone";
  }
}
