// Shows events one at a time, each for long enough to follow.

import { isStill, pace } from "../device/settings.js";

export const TUMBLE_MS = 750;
const READING_MS = 1200;

/**
 * @typedef {object} Showing
 * @property {(event: LogEvent, holdMs: number) => void} show `holdMs` is 0 for one that is passed over.
 * @property {() => void} paused It has stopped, at an event that it holds or with none left.
 * @property {(event: LogEvent) => boolean} isMine
 * @property {() => number} mostBehindMs How far it may fall behind the table.
 */

export class Director {
  /** @type {LogEvent[]} */
  #queue = [];
  #timer = 0;
  #showing;

  /** @param {Showing} showing @param {AbortSignal} signal */
  constructor(showing, signal) {
    this.#showing = showing;
    signal.addEventListener("abort", () => clearTimeout(this.#timer));
  }

  /** Whether what is shown is the table as it is now. */
  get caughtUp() {
    return !this.#timer;
  }

  /** @param {LogEvent[]} events @param {boolean} atOnce */
  add(events, atOnce) {
    this.#queue = this.#queue.concat(events);
    if (atOnce || !this.#timer) this.#advance(atOnce);
    else this.#showing.paused();
  }

  /** @param {boolean} atOnce */
  #advance(atOnce) {
    clearTimeout(this.#timer);
    this.#timer = 0;
    while (this.#queue.length && !this.#timer) {
      const event = /** @type {LogEvent} */ (this.#queue.shift());
      const holdMs =
        atOnce || document.hidden || this.#isTooFarBehind(event) ? 0 : this.#holdMs(event);
      this.#showing.show(event, holdMs);
      if (holdMs) this.#timer = setTimeout(() => this.#advance(false), holdMs);
    }
    this.#showing.paused();
  }

  /** Others' moves are passed over, rather than let them eat into the player's clock. @param {LogEvent} event */
  #isTooFarBehind(event) {
    if (this.#showing.isMine(event) || isForEveryone(event)) return false;
    const behindMs = this.#queue.reduce(
      (sum, next) => sum + (isForEveryone(next) ? 0 : this.#holdMs(next)),
      0,
    );
    return behindMs > this.#showing.mostBehindMs();
  }

  /** @param {LogEvent} event */
  #holdMs(event) {
    return holdMs(event, this.#showing.isMine(event), pace().scale);
  }
}

/** @param {LogEvent} event */
function isForEveryone(event) {
  return event.type === "final_round_started" || event.type === "game_ended";
}

/** @param {LogEvent} event @param {boolean} mine @param {number} scale */
export function holdMs(event, mine, scale) {
  if (!scale && !mine && !isForEveryone(event)) return 0;
  switch (event.type) {
    case "rolled":
      if (!mine) return (TUMBLE_MS + 200) * scale;
      return isStill() ? 1 : TUMBLE_MS * Math.min(1, Math.max(scale, 0.5));
    case "kept":
      if (event.hot_dice || event.returned.length) return 900 * Math.max(scale, 0.7);
      return mine ? 0 : 550 * scale;
    case "banked":
      return 1100 * Math.max(scale, 0.4);
    case "farkled":
    case "timed_out":
      return Math.max(READING_MS, 1800 * scale);
    case "final_round_started":
    case "game_ended":
      return Math.max(READING_MS, 2400 * scale);
    default:
      return 0;
  }
}
