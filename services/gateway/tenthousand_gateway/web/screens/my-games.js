// The player's games on Home.
//
// No button may move while the player could be aiming at it. So the lists are put in order only
// when Home opens or is looked at again. In between, each row changes where it is, and a game that
// needs a new row is announced in a footer, which takes no room from the rest.

import { Problem, ServerClock } from "../api/client.js";
import { askIfGuest } from "../api/guest.js";
import { isOver } from "../api/table-link.js";
import { fill, h } from "../ui/dom.js";
import { settle } from "../ui/settle.js";
import { setTitle } from "../ui/shell.js";
import { withBase } from "../ui/site.js";
import { WaitLine } from "../ui/wait-line.js";
import { GameList, titleOf, waitsForMe } from "./game-list.js";
import { GameNews } from "./game-news.js";

const MAX_PAGE = 100;

export class MyGames {
  /** Whether the list of games in progress is at the top of the page. */
  leads = false;
  #clock = new ServerClock();
  #running = /** @type {ListedTable[]} */ ([]);
  #past = /** @type {ListedTable[]} */ ([]);
  /** The ids of the games that were in progress when the lists were last put in order. */
  #known = new Set();
  #mustArrange = true;
  #loading = false;
  #mustReload = false;
  #company = h("p", { class: "quiet" });
  #wait = new WaitLine();
  #way = h("a", { class: "button primary", href: "/" }, "Go to the game");
  #news;
  #root;
  #signal;

  /** @param {HTMLElement} root @param {AbortSignal} signal */
  constructor(root, signal) {
    this.#root = root;
    this.#signal = signal;
    /** @param {string} title */
    const card = (title) => h("section", { class: "card stack" }, h("h2", {}, title));
    const folded = h("details", { class: "card" }, h("summary", {}, "Closed before anyone scored"));
    const clock = this.#clock;
    const running = async () => this.#running;
    this.running = new GameList(card("Your games in progress"), "running", clock, running);
    this.past = new GameList(card("Your past games"), "past", clock, async (wanted) => {
      const played = await this.#loadPast(wanted, wasPlayed);
      this.unplayed.arrange(this.#past.filter(wasNotPlayed));
      return played;
    });
    this.unplayed = new GameList(folded, "unplayed", clock, (wanted) =>
      this.#loadPast(wanted, wasNotPlayed),
    );
    const news = [this.#company, this.#wait.element, this.#way];
    this.footer = h("div", { class: "footer game-news", hidden: true }, news);

    this.#news = new GameNews(
      signal,
      () => this.#reload(),
      () => this.#changing(() => this.#showNews()),
    );
    const lookAgain = () => {
      this.#mustArrange = !document.hidden;
      if (!document.hidden) this.#reload();
    };
    document.addEventListener("visibilitychange", lookAgain, { signal });
  }

  /** @param {() => void} [onRunning] is called once the games in progress are drawn */
  async refresh(onRunning) {
    // A read that is under way may have begun before the change that this call is about.
    this.#mustReload = this.#loading;
    if (this.#loading) return;
    this.#loading = this.#news.isBehind = true;
    try {
      const before = this.#running;
      this.#running = (await this.#load("running", MAX_PAGE, () => false)).sort(byUrgency);
      const ids = new Set(this.#running.map(({ id }) => id));
      this.#news.follow(ids);
      const arranging = this.#mustArrange;
      if (arranging) {
        this.#known = ids;
        this.#changing(() => this.running.arrange(this.#running));
        onRunning?.();
      }
      if (arranging || before.some(({ id }) => !ids.has(id))) {
        await this.#loadPast(this.past.wanted, wasPlayed);
      }
      this.#changing(() => {
        if (arranging) {
          this.past.arrange(this.#past.filter(wasPlayed));
          this.unplayed.arrange(this.#past.filter(wasNotPlayed));
          this.#mustArrange = false;
        }
        this.#showNews();
      });
      this.#news.isBehind = false;
    } finally {
      this.#loading = false;
      if (this.#mustReload) this.#reload();
    }
  }

  showTitle() {
    const live = this.#live;
    if (live.some((each) => each.your_turn)) setTitle("Your turn");
    else if (live.some((each) => each.starts_by)) setTitle("A game is starting");
    else setTitle(live.some(({ id }) => !this.#known.has(id)) ? "You have a new seat" : "");
  }

  /** A game that has ended since the list was read is still in `#running`, for its row. */
  get #live() {
    return this.#running.filter((table) => !isOver(table));
  }

  /** A read that fails says nothing: the top bar shows an outage, and the read is repeated. */
  async #reload() {
    try {
      await this.refresh();
    } catch (error) {
      if (!(error instanceof Problem || this.#signal.aborted)) throw error;
    }
  }

  /** If a change moves anything after all, the page ignores taps for a moment. @param {() => void} change */
  #changing(change) {
    const layout = () =>
      `${this.leads && this.running.element.offsetHeight} ${this.footer.offsetHeight}`;
    const before = layout();
    change();
    if (layout() !== before) settle(this.#root);
  }

  #showNews() {
    this.#running = this.#running.flatMap((table) => this.#news.current(table));
    const tables = [...this.#running, ...this.#past];
    for (const [id, row] of this.running.rows) row.update(tables.find((each) => each.id === id));
    this.showTitle();

    const table = this.#live.find(
      (each) =>
        !(this.leads && this.running.rows.has(each.id)) &&
        (waitsForMe(each) || !this.#known.has(each.id)),
    );
    this.footer.hidden = !table;
    if (!table) return;
    fill(this.#company, titleOf(table));
    if (table.starts_by) this.#wait.count("Your game starts in", this.#clock, table.starts_by);
    else if (table.your_turn) this.#wait.say("It is your turn.");
    else this.#wait.say(table.phase === "playing" ? "Your game has begun." : "You have a seat.");
    const path = withBase(`/table/${table.id}`);
    if (this.#way.pathname !== path) settle(this.footer);
    this.#way.setAttribute("href", path);
  }

  /** @param {number} wanted @param {(table: ListedTable) => boolean} isOfKind */
  async #loadPast(wanted, isOfKind) {
    const limit = Math.min(MAX_PAGE, 4 * wanted);
    this.#past = await this.#load("past", limit, (all) => all.filter(isOfKind).length > wanted);
    return this.#past.filter(isOfKind);
  }

  /**
   * Always reads from the first page, because a game that starts or ends shifts the later offsets.
   * @param {string} status @param {number} limit @param {(tables: ListedTable[]) => boolean} enough
   */
  async #load(status, limit, enough) {
    /** @type {Map<string, ListedTable>} */
    const tables = new Map();
    for (let offset = 0; offset != null && !enough([...tables.values()]);) {
      const path = `guests/me/tables?status=${status}&limit=${limit}&offset=${offset}`;
      const page = await askIfGuest(path, this.#signal);
      if (page) this.#clock.restart(page.now);
      for (const table of page?.tables ?? []) tables.set(table.id, table);
      offset = page?.next;
    }
    return [...tables.values()];
  }
}

/** Games that wait for the player come first, and lobbies last. @param {ListedTable} a @param {ListedTable} b */
function byUrgency(a, b) {
  /** @param {ListedTable} table */
  const urgency = (table) =>
    table.starts_by ? 3 : waitsForMe(table) ? 2 : table.phase === "lobby" ? 0 : 1;
  return urgency(b) - urgency(a);
}

/** @param {ListedTable} table */
function wasPlayed({ phase, totals }) {
  return phase === "ended" || totals.some(Boolean);
}

/** @param {ListedTable} table */
function wasNotPlayed(table) {
  return !wasPlayed(table);
}
