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

/**
 * Isolates a right-to-left name, so that it cannot reorder the sentence around it.
 * @param {string | null} name
 */
export function nameInText(name) {
  if (name === null) return "Someone";
  return RIGHT_TO_LEFT.test(name) ? `\u2068${name}\u2069` : name;
}

/** Names for a table's seats, with "you" for this device's own. */
export class SeatNames {
  /** @param {NamedSeat[]} seats @param {number | null} me */
  constructor(seats, me) {
    this.seats = seats;
    this.me = me;
  }

  /** Seats that share a name are numbered. @param {number} number */
  name(number) {
    const seat = this.seats.find((each) => each.seat === number);
    if (!seat) return "Someone";
    const namesakes = this.seats.filter((each) => each.name === seat.name);
    return nameInText(seat.name) + (namesakes.length > 1 ? ` ${namesakes.indexOf(seat) + 1}` : "");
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
}
