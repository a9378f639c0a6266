// A day's result, streak and ranking, and the time to the next game.

import { askIfGuest, read } from "../api/guest.js";
import { ask } from "../api/http.js";
import { ServerClock } from "../api/client.js";
import { share } from "../device/sharing.js";
import { action } from "../ui/controls.js";
import { CountDown } from "../ui/count-down.js";
import { h } from "../ui/dom.js";
import { count, nameInText, points } from "../ui/words.js";

/** @param {string} day @param {AbortSignal} signal @param {() => void} [atMidnight] */
export async function dayCards(day, signal, atMidnight) {
  /** @type {[Day, Ranking, DailyHistory | null]} */
  const [current, ranking, played] = await Promise.all([
    ask("GET", "daily", { signal }),
    read(`daily/${day}/ranking?limit=10`, signal),
    askIfGuest("guests/me/daily?limit=100", signal),
  ]);
  const line = played?.days.find((each) => each.day === day)?.share;
  const clock = new ServerClock();
  clock.hear(current.now);
  const next =
    current.day === day
      ? new CountDown({ onZero: atMidnight }).until(clock, current.closes_at)
      : h("a", { href: "/today" }, "Open now");
  /** @param {string} term @param {import("../ui/dom.js").Child} value */
  const figure = (term, value) => h("div", {}, h("dt", {}, term), h("dd", {}, value));
  return [
    h(
      "section",
      { class: "card stack" },
      h(
        "dl",
        { class: "figures" },
        figure("Streak", count(played?.streak ?? 0, "day")),
        figure("Longest", count(played?.longest_streak ?? 0, "day")),
        figure("Next game", next),
      ),
      line && [h("p", { class: "link" }, line), action("Share your result", () => share(line))],
    ),
    h("section", { class: "card stack" }, h("h2", {}, "Ranking"), rankingTable(ranking)),
  ];
}

/** @param {Ranking} ranking */
function rankingTable({ entries, you, players, note }) {
  if (!players) return h("p", { class: "quiet" }, "Nobody has finished yet.");
  const shown = you && !entries.some((entry) => entry.you) ? [...entries, you] : entries;
  const rows = shown.map((entry) =>
    h(
      "tr",
      { class: entry.you && "mine" },
      h(
        "th",
        { scope: "row" },
        `${entry.rank}. ${nameInText(entry.name)}${entry.you ? " (you)" : ""}`,
        entry.used_hints && h("small", { class: "quiet" }, " with hints"),
      ),
      h("td", {}, entry.won ? "Won" : "Lost"),
      h("td", {}, entry.turns),
      h("td", {}, points(entry.total)),
    ),
  );
  const head = h(
    "tr",
    {},
    ["Player", "Game", "Turns", "Total"].map((title) => h("th", { scope: "col" }, title)),
  );
  return [
    h("table", {}, h("thead", {}, head), h("tbody", {}, rows)),
    h("p", { class: "quiet" }, `${count(players, "player")} so far. ${note}`),
  ];
}
