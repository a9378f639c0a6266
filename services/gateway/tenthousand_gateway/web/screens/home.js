import { askAsGuest, askIfGuest } from "../api/guest.js";
import { pace } from "../device/settings.js";
import { action, nameField, showingErrors } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { go, show } from "../ui/router.js";
import { faces } from "../ui/scoring.js";
import { setTitle } from "../ui/shell.js";
import { SeatNames, dayInWords, listed } from "../ui/words.js";
import { codeForm } from "./code-form.js";

const WAIT_FOR_GAMES_MS = 500;

/** @type {Page} */
export async function home(root, signal) {
  const running = h("section", { class: "card stack", hidden: true });
  const past = h("section", { class: "card stack", hidden: true });
  const listing = showingErrors(
    listTables(running, "Your games in progress", "status=running", signal),
  );
  // A list that loads late goes at the end, so that no button moves as it is being tapped.
  const inTime = await Promise.race([
    listing.then(() => true),
    new Promise((resolve) => setTimeout(resolve, WAIT_FOR_GAMES_MS, false)),
  ]);
  if (signal.aborted) return;
  const withFriends = async () => {
    const body = { preset: "classic", bot_pace_ms: pace().botMs };
    go(`/table/${(await askAsGuest("POST", "tables", { body, signal })).id}`);
  };
  const ways = h(
    "div",
    { class: "ways" },
    action(way(2, "Play with friends", "Open a table and share it"), withFriends, { class: "way" }),
    h("a", { class: "way", href: "/bots" }, way(3, "Play with bots", "From Easy up to Expert")),
    h("a", { class: "way", href: "/find" }, way(4, "Find a game", "Meet whoever is looking")),
    h("a", { class: "way", href: "/today" }, way(1, "Today’s game", "The same dice for everyone")),
  );
  const name = nameField();
  show(
    root,
    "Roll again, or bank it?",
    h("p", { class: "lead" }, "Six dice and a race to 10,000. No account, nothing to install."),
    inTime && running,
    name.guard(ways),
    h("div", { class: "card stack" }, name, name.guard(codeForm(signal))),
    h("a", { class: "button plain", href: "/rules" }, "Rules, odds and tips"),
    !inTime && running,
    past,
  );
  setTitle("");
  await listing;
  await showingErrors(listTables(past, "Your last games", "status=past&limit=5", signal));
}

/** @param {number} face @param {string} title @param {string} detail */
function way(face, title, detail) {
  const die = faces([face]);
  die.setAttribute("aria-hidden", "true");
  return [die, h("b", {}, title), " ", h("small", {}, detail)];
}

/** @param {HTMLElement} section @param {string} title @param {string} query @param {AbortSignal} signal */
async function listTables(section, title, query, signal) {
  /** @type {ListedTable[]} */
  const all = (await askIfGuest(`guests/me/tables?${query}`, signal))?.tables ?? [];
  const tables = all.filter((table) => table.phase !== "closed");
  section.hidden = !tables.length;
  section.append(h("h2", {}, title), h("ul", { class: "list" }, tables.map(tableRow)));
}

/** @param {ListedTable} table */
function tableRow({ id, mode, day, code, phase, seat, seats, winners }) {
  const names = new SeatNames(seats, seat);
  const others = seats.filter((each) => each.seat !== seat).map((each) => names.name(each.seat));
  let title = others.length ? `With ${listed(others)}` : `Table ${code}`;
  if (day) title = `${mode === "daily" ? "Daily game" : "Practice"}, ${dayInWords(day)}`;
  const state = winners ? names.outcome(winners) : phase === "lobby" ? "Not started" : "Under way";
  const words = h("span", { class: "grow" }, title, " ", h("small", { class: "quiet" }, state));
  return h("li", {}, h("a", { href: `/table/${id}` }, words, icon("on")));
}
