// The listed tables of one phase. A row keeps its place until `arrange` is called.

import { action } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { settle } from "../ui/settle.js";
import { readListed } from "./poll.js";

/**
 * @typedef {object} Kind
 * @property {"lobby" | "playing"} phase
 * @property {string} heading
 * @property {string} ifEmpty
 * @property {(table: PublicTable) => boolean} isOffered Whether the table deserves a new row.
 * @property {(table: PublicTable) => import("./rows.js").Row} row
 */

const PAGE = 10;

export class PublicList {
  /** By table id. @type {Map<string, import("./rows.js").Row & {openedAt: string}>} */
  #rows = new Map();
  /** The newest tables as last read. @type {PublicTable[]} */
  #tables = [];
  /** How many tables to read. Those beyond a page tell whether there are more. */
  #limit = 2 * PAGE;
  #wanted = PAGE;
  #list = h("ul", { class: "list games public" });
  #more = action("Show more", () => this.#showMore(), { class: "plain" });
  #empty;
  #signal;
  #kind;

  /** @param {AbortSignal} signal @param {Kind} kind */
  constructor(signal, kind) {
    this.#signal = signal;
    this.#kind = kind;
    this.#empty = h("p", { class: "quiet" }, kind.ifEmpty);
    this.heading = h("h2", { tabindex: -1 }, kind.heading);
    const parts = [this.heading, this.#empty, this.#list, this.#more];
    this.element = h("section", { class: "card stack" }, parts);
  }

  /** How many rows `arrange` would add. */
  get newCount() {
    return this.#offered.slice(0, this.#wanted).filter(({ id }) => !this.#rows.has(id)).length;
  }

  get hasLiveRow() {
    return this.#offered.some(({ id }) => this.#rows.has(id));
  }

  get #offered() {
    return this.#tables.filter(this.#kind.isOffered);
  }

  /** Reads further for as long as the tables on offer do not fill the rows. */
  async read() {
    for (; ; this.#limit += PAGE) {
      const limit = this.#limit;
      this.#tables = await readListed(this.#kind.phase, limit, this.#signal);
      if (this.#tables.length < limit || this.#offered.length > this.#wanted) return;
    }
  }

  updateRows() {
    fill(
      this.#empty,
      this.newCount ? "There is a new table. The button below shows it." : this.#kind.ifEmpty,
    );
    const oldestRead = this.#tables[this.#limit - 1]?.opened_at ?? "";
    for (const [id, row] of this.#rows) {
      const table = this.#tables.find((each) => each.id === id);
      // Newer tables can push a table past the end of what was read, while it is still listed.
      if (table || row.openedAt > oldestRead) row.update(table);
    }
  }

  arrange() {
    this.#rows.clear();
    this.#list.replaceChildren();
    this.#append(this.#offered);
    fill(this.#empty, this.#kind.ifEmpty);
  }

  /** Adds a row for each that is wanted, and gives the first. @param {PublicTable[]} unshown */
  #append(unshown) {
    const added = unshown.splice(0, this.#wanted - this.#rows.size).map((table) => {
      const row = this.#kind.row(table);
      this.#rows.set(table.id, { ...row, openedAt: table.opened_at });
      return row.element;
    });
    this.#list.append(...added);
    this.#more.hidden = !unshown.length;
    this.#empty.hidden = this.#rows.size > 0;
    return added.at(0);
  }

  async #showMore() {
    this.#wanted = this.#rows.size + PAGE;
    this.#limit = Math.max(this.#limit, this.#wanted + PAGE);
    await this.read();
    const first = this.#append(this.#offered.filter(({ id }) => !this.#rows.has(id)));
    /** @type {HTMLElement | undefined} */ (first?.lastChild)?.focus({ preventScroll: true });
    settle(document.body);
  }
}
