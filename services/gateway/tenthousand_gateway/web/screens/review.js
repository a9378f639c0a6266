// What luck and what choices did to each seat's chance of winning.

import { guest } from "../api/guest.js";
import { ask } from "../api/http.js";
import { h, svg } from "../ui/dom.js";
import { faces } from "../ui/scoring.js";
import { percent, points } from "../ui/words.js";

/** @typedef {import("../ui/words.js").SeatNames} SeatNames */

const PLOT = { left: 38, top: 8, width: 294, height: 140 };
const MIN_ERROR_SHOWN = 0.0005;

/** @param {string} table @param {SeatNames} names */
export async function review(table, names) {
  /** @type {Review} */
  const found = await ask("GET", `tables/${table}/review`, { token: guest()?.token });
  const own = found.decisions.filter(
    ({ seat, by }) => names.me === null || (seat === names.me && (by ?? "person") === "person"),
  );
  const costliest = own
    .filter((each) => each.given_up >= MIN_ERROR_SHOWN)
    .sort((a, b) => b.given_up - a.given_up);
  return [
    h("h2", {}, "Chance of winning"),
    plot(found),
    h("h2", {}, "Luck and skill"),
    accounts(found, names),
    h(
      "p",
      { class: "quiet" },
      "In points of winning chance. Luck is what all the dice did. Choices is what a player’s own moves gave up, so 0 is perfect. Gifts came from the others’ slips.",
    ),
    h("h2", {}, names.me === null ? "The costliest choices" : "Your costliest choices"),
    costliest.length
      ? h(
          "ol",
          { class: "choices" },
          costliest.slice(0, 3).map((decision) => choice(decision, table, names)),
        )
      : h("p", {}, "None. Expert could not have done better."),
    h(
      "p",
      { class: "quiet" },
      found.exact
        ? "These figures are exact, for perfect play from each moment on."
        : "These figures are estimates. They are exact only for two players under the usual rules.",
    ),
  ];
}

/** @param {Review} review */
function plot({ events, seats }) {
  const { left, top, width, height } = PLOT;
  /** @param {number} chance */
  const y = (chance) => (top + height * (1 - chance)).toFixed(1);
  const grid = [0, 0.5, 1].flatMap((chance) => [
    svg("path", { class: "grid", d: `M${left} ${y(chance)}h${width}` }),
    svg("text", { x: left - 5, y: y(chance), dy: 4, "text-anchor": "end" }, `${chance * 100}%`),
  ]);
  const lines = seats.map((_, place) => {
    const through = events.map(
      (event, at) =>
        `${(left + (width * at) / (events.length - 1)).toFixed(1)},${y(event.win_chances[place])}`,
    );
    return svg("polyline", { class: "line", "data-line": place, points: through.join(" ") });
  });
  const ends = [
    svg("text", { x: left, y: top + height + 16 }, "Start"),
    svg("text", { x: left + width, y: top + height + 16, "text-anchor": "end" }, "End"),
  ];
  const label = "Each player’s chance of winning through the game. The table below sums it up.";
  return svg(
    "svg",
    { class: "plot", viewBox: "0 0 340 170", role: "img", "aria-label": label },
    grid,
    ends,
    lines,
  );
}

/**
 * The table of luck and errors, which is also the plot's legend.
 * @param {Review} review @param {SeatNames} names
 */
function accounts({ seats }, names) {
  const rows = seats.map(({ seat, luck, error, gifts }, place) => {
    const line = svg("path", { class: "line", "data-line": place, d: "M1 4h28" });
    const sample = svg(
      "svg",
      { class: "sample", viewBox: "0 0 30 8", "aria-hidden": "true" },
      line,
    );
    const cells = [luck, -error, gifts].map((share) => h("td", {}, signed(share)));
    return h("tr", {}, h("th", { scope: "row" }, sample, names.who(seat)), cells);
  });
  const head = ["Player", "Luck", "Choices", "Gifts"].map((title) =>
    h("th", { scope: "col" }, title),
  );
  return h("table", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, rows));
}

/** @param {Decision} decision @param {string} table @param {SeatNames} names */
function choice({ seat, turn, at_stake, dice, played, best, decision }, table, names) {
  /** @param {string} who @param {RatedMove} move */
  const move = (who, { keep, then, win_chance }) => {
    const kept = keep.length > 0 && [" kept ", faces(keep), " and"];
    return h(
      "p",
      {},
      who,
      kept,
      ` ${then === "roll" ? "rolled" : "banked"}: ${percent(win_chance)} to win.`,
    );
  };
  return h(
    "li",
    {},
    h(
      "p",
      {},
      h("b", {}, `Turn ${turn}${at_stake ? ` · ${points(at_stake)} at stake` : ""} `),
      dice.length > 0 && faces(dice),
    ),
    played ? move(names.who(seat), played) : h("p", {}, `${names.who(seat)} ran out of time.`),
    move("Expert would have", best),
    h(
      "a",
      { class: "button plain", href: `/replay/${table}?at=${decision}` },
      "See it in the replay",
    ),
  );
}

/** @param {number} share */
function signed(share) {
  const size = Math.abs(share * 100).toFixed(1);
  return size === "0.0" ? "0" : (share < 0 ? "−" : "+") + size;
}
