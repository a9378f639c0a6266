// One of Home's lists of games. A row keeps its place until `arrange` is called, whatever its news.

import { action } from "../ui/controls.js";
import { CountDown } from "../ui/count-down.js";
import { fill, h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { settle } from "../ui/settle.js";
import { SeatNames, dayInWords, points } from "../ui/words.js";

/** @typedef {import("../api/client.js").ServerClock} ServerClock */

const PAGE = 5;
const MORE = 20;

export class GameList {
  /** By table id, in the order shown. @type {Map<string, GameRow>} */
  rows = new Map();
  #list = h("ul", { class: "list games" });
  #more = action("Show more", () => this.#showMore(), { class: "plain" });
  #key;
  #clock;
  #load;

  /**
   * @param {HTMLElement} element a card with its heading @param {string} key @param {ServerClock} clock
   * @param {(wanted: number) => Promise<ListedTable[]>} load gives more than are wanted, if there are more
   */
  constructor(element, key, clock, load) {
    this.element = element;
    this.#key = key;
    this.#clock = clock;
    this.#load = load;
    element.append(this.#list, this.#more);
    element.hidden = true;
  }

  /** How many rows to show. The history keeps this for the Back button. @returns {number} */
  get wanted() {
    return history.state?.[this.#key] ?? PAGE;
  }

  /** Shows the first of these tables, in this order. @param {ListedTable[]} tables */
  arrange(tables) {
    const shown = tables.slice(0, this.wanted);
    if (String(shown.map(({ id }) => id)) !== String([...this.rows.keys()])) {
      this.rows.clear();
      this.#list.replaceChildren();
      settle(this.element);
    }
    for (const table of shown) this.rows.get(table.id)?.update(table);
    this.#append(tables);
  }

  /** Adds rows after those that are there. Gives the first new one. @param {ListedTable[]} tables */
  #append(tables) {
    const unshown = tables.filter(({ id }) => !this.rows.has(id));
    const added = unshown.splice(0, this.wanted - this.rows.size).map((table) => {
      const row = new GameRow(table, this.#clock);
      this.rows.set(table.id, row);
      this.#list.append(h("li", {}, row.link));
      return row;
    });
    this.#more.hidden = !unshown.length;
    this.element.hidden = !this.rows.size;
    return added.at(0);
  }

  async #showMore() {
    const wanted = this.rows.size + MORE;
    const tables = await this.#load(wanted);
    history.replaceState({ ...history.state, [this.#key]: wanted }, "");
    this.#append(tables)?.link.focus({ preventScroll: true });
    settle(this.element);
  }
}

class GameRow {
  #title = h("span");
  #state = h("span");
  #details = h("small", { class: "quiet" });
  #countDown = new CountDown();
  #clock;

  /** @param {ListedTable} table @param {ServerClock} clock */
  constructor(table, clock) {
    this.#clock = clock;
    const state = h("small", { class: "state" }, this.#state, " ", this.#countDown);
    const words = h("span", { class: "grow" }, this.#title, " ", state, " ", this.#details);
    this.link = h("a", { href: `/table/${table.id}` }, words, icon("on"));
    this.update(table);
  }

  /** @param {ListedTable | undefined} table is undefined once it is in no list that was loaded */
  update(table) {
    this.link.classList.toggle("waits", Boolean(table && waitsForMe(table)));
    this.#countDown.until(this.#clock, table?.starts_by);
    fill(this.#state, table ? stateOf(table) : "No longer in progress");
    if (!table) return;
    fill(this.#title, titleOf(table));
    fill(this.#details, detailsOf(table));
  }
}

/** @param {ListedTable} table */
export function waitsForMe({ your_turn, phase }) {
  return your_turn || phase === "briefing";
}

/** @param {ListedTable} table */
export function titleOf({ mode, day, code, seat, seats }) {
  if (day) return `${mode === "daily" ? "Daily game" : "Practice"}, ${dayInWords(day)}`;
  const names = new SeatNames(seats, seat);
  const others = seats
    .filter((each) => each.seat !== seat)
    .sort((a, b) => Number(Boolean(a.bot)) - Number(Boolean(b.bot)))
    .map((each) => each.seat);
  if (!others.length) return `Table ${code ?? "for one"}`;
  const rest = others.length > 3 ? others.splice(2) : [];
  const parts = others.map((each, place) => {
    const after = others.length - 1 - place + Math.sign(rest.length);
    const name = names.line(each, names.name(each) + (after > 1 ? "," : ""));
    return [name, ["", " and ", " "][Math.min(after, 2)]];
  });
  return ["With ", ...parts.flat(), rest.length > 0 && `${rest.length} others`];
}

/** @param {ListedTable} table */
function stateOf({ phase, seat, seats, winners, your_turn, turn, starts_by }) {
  const names = new SeatNames(seats, seat);
  if (winners)
    return winners.length > 1
      ? names.outcome(winners)
      : names.line(winners[0], names.outcome(winners));
  if (phase === "closed") return "Closed unfinished";
  if (phase === "paused") return "Paused";
  if (phase === "lobby") return "Not started";
  if (phase === "briefing") return starts_by ? "Starts in" : "Ready to start";
  if (your_turn) return "Your turn";
  if (turn == null) return "Under way";
  if (turn === seat) return "A bot has your seat";
  // One line whatever the name, so that the row keeps its height from turn to turn.
  return names.line(turn, `${names.whose(turn)} turn`);
}

/** The player's total and the best other, and the date. @param {ListedTable} table */
function detailsOf({ phase, seat, seats, totals, opened_at, finished_at }) {
  const date = new Date(finished_at ?? opened_at);
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  const day = date.toLocaleDateString("en-GB", { day: "numeric", month: "short", year });
  const time = date.toLocaleTimeString([], { timeStyle: "short" });
  const when = h("time", { datetime: date.toISOString() }, `${day}, `, h("bdi", {}, time));
  if (phase === "lobby" || (phase === "closed" && !totals.some(Boolean))) return when;
  const place = seats.findIndex((each) => each.seat === seat);
  const best = Math.max(0, ...totals.filter((_, each) => each !== place));
  return [h("span", {}, `${points(totals[place])} to ${points(best)}`), " ", when];
}
