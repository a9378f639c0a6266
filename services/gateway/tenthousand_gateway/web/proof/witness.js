// What this device saw of a table while the seed was secret, to hold the log against afterwards.

import { randomHex } from "../device/random.js";
import { forget, recall, remember } from "../device/storage.js";
import { nextHash } from "./functions.js";

const MOST_TABLES = 200;

/**
 * @typedef {object} Testimony
 * @property {string} commitment
 * @property {boolean} early Whether it saw the commitment before the first throw.
 * @property {number} seq
 * @property {string} head The chain up to `seq`, worked out here from the events as they came.
 * @property {{seat: number, entropy: string}} [sent]
 */

/** @param {string} table @returns {Testimony | null} */
export function testimonyOf(table) {
  return recall(`seen.${table}`);
}

export class Witness {
  #head = "";
  #agrees = true;
  #table;

  /** @param {string} table */
  constructor(table) {
    this.#table = table;
  }

  /** Give it every event from the first. @param {View} view @param {LogEvent[]} events */
  see(view, events) {
    const seen = testimonyOf(this.#table) ?? this.#begin(view);
    if (!seen || !events.length) return;
    for (const event of events) {
      this.#head = nextHash(this.#head, event);
      // A server that tells another story after a reload must not overwrite the first.
      if (event.seq === seen.seq && this.#head !== seen.head) this.#agrees = false;
    }
    const { seq } = events[events.length - 1];
    if (this.#agrees && seq > seen.seq) this.#store({ ...seen, seq, head: this.#head });
  }

  /** Made after the commitment was seen, and the same in every tab. @param {number} seat */
  entropyFor(seat) {
    const seen = testimonyOf(this.#table);
    const sent = seen?.sent ?? { seat, entropy: randomHex(16) };
    if (seen) this.#store({ ...seen, sent });
    return sent.entropy;
  }

  /** @param {View} view @returns {Testimony | null} */
  #begin({ phase, commitment }) {
    if (phase === "ended" || phase === "closed") return null;
    const tables = [this.#table, ...(recall("seen") ?? [])];
    for (const old of tables.splice(MOST_TABLES)) forget(`seen.${old}`);
    remember("seen", tables);
    return { commitment, early: phase === "lobby" || phase === "briefing", seq: 0, head: "" };
  }

  /** @param {Testimony} testimony */
  #store(testimony) {
    remember(`seen.${this.#table}`, testimony);
  }
}
