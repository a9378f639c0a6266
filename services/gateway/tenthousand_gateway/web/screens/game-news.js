// How Home hears of changes to the guest's games: on one socket, or by polling while that is down.

import { guest } from "../api/guest.js";
import { watchMySeat } from "../api/guest-watch.js";
import { openManyTables } from "../api/many-tables.js";
import { every } from "../ui/dom.js";

const POLL_MS = 10_000;

export class GameNews {
  /** Set when a read of the list has failed, so that the next poll repeats it. */
  isBehind = false;
  /** @type {import("../api/client.js").ManyTables | undefined} */
  #socket;
  /** By table id. @type {Map<string, import("../api/client.js").TableLink>} */
  #links = new Map();
  #changed;

  /**
   * @param {AbortSignal} signal @param {() => void} readList
   * @param {() => void} changed is called when `current` may give something new
   */
  constructor(signal, readList, changed) {
    this.#changed = changed;
    const connect = () => {
      if (this.#socket || !guest()) return;
      const refused = () => {
        this.#socket = undefined;
        readList(); // which finds out that the guest was erased
      };
      const news = { opened: readList, seated: readList, refused };
      this.#socket = openManyTables(signal, { token: () => guest()?.token, ...news });
    };
    connect();
    addEventListener("name", connect, { signal }); // choosing a name on Home makes a guest
    every(POLL_MS, signal, () => (this.isBehind || !this.#hearsAll) && readList());
  }

  get #hearsAll() {
    return this.#socket?.connected && [...this.#links.values()].every((link) => link.connected);
  }

  /** Follows these tables and no others. The guest is not present at them. @param {Set<string>} ids */
  follow(ids) {
    for (const [id, link] of this.#links) {
      if (ids.has(id)) continue;
      link.close();
      this.#links.delete(id);
    }
    for (const id of ids) if (!this.#links.has(id)) this.#add(id);
  }

  /**
   * The table as its link has it, or else as it was listed. Nothing if the guest has lost the seat.
   * @param {ListedTable} table @returns {ListedTable[]}
   */
  current(table) {
    const link = this.#links.get(table.id);
    if (!link?.connected) return [table];
    const { phase, seats, winners, starts_by } = link.view;
    const me = seats.find((seat) => seat.guest === guest()?.id);
    if (!me) return [];
    const turn = phase === "playing" ? (link.view.turn?.seat ?? null) : null;
    const totals = seats.map(({ total }) => total);
    const mine = { seat: me.seat, your_turn: turn === me.seat && !me.stand_in };
    return [{ ...table, phase, seats, winners, starts_by, turn, totals, ...mine }];
  }

  /** @param {string} id */
  #add(id) {
    if (!this.#socket) return;
    const checkMySeat = watchMySeat();
    const update = () => {
      checkMySeat(link.view.seats);
      this.#changed();
    };
    const refused = () => {}; // polling then keeps the table's row up to date
    const link = this.#socket.follow(id, { update, refused, present: false, history: false });
    this.#links.set(id, link);
  }
}
