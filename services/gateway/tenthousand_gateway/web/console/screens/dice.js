// Whether the site's dice look fair.

import { ask, badge, capital, card, count, dataTable, empty, h, live, page } from "../kit.js";
import { points, tableLink, tile, tiles, time } from "../kit.js";

/**
 * @typedef {import("../../types.js").schemas.DiceReport} DiceReport
 * @typedef {import("../../types.js").schemas.DiceSample} DiceSample
 * @typedef {DiceReport["statistics"]["rows"][number]} Test
 */

const VERDICT_TONES = { fair: "good", too_small: "warn", biased: "bad" };

/** @type {import("../kit/lists.js").Column<Test>[]} */
const COLUMNS = [
  { title: "Measure", cell: (test) => capital(test.measure) },
  { title: "Sample", kind: "number", cell: (test) => test.sample },
  { title: "Seen", kind: "number", cell: (test) => share(test.rate) },
  { title: "Expected", kind: "number", cell: (test) => share(test.expected) },
  {
    title: "Interval",
    kind: "number",
    cell: ({ low, high }) => low !== null && high !== null && `${share(low)} to ${share(high)}`,
  },
  { title: "Finding", cell: (test) => badge(capital(test.finding), standsOut(test) && "bad") },
];

/** @param {AbortSignal} signal */
export function dice(signal) {
  return page(
    { title: "Dice", about: "How the throws in the newest games compare with fair dice." },
    live(signal, { load: (signal) => ask("GET", "operator/dice", { signal }), draw }),
  );
}

/** @param {DiceReport} report */
function draw({ sample, statistics }) {
  const { verdict, summary, notes, rows } = statistics;
  if (!rows.length) return [empty("There are no throws to count yet."), counted(sample, [])];
  const [all, ...others] = [...new Set(rows.map((test) => test.group))].map((group) =>
    rows.filter((test) => test.group === group),
  );
  return [
    h("p", { class: `banner ${VERDICT_TONES[verdict]}` }, summary),
    tiles(
      tile("Games", statistics.games),
      tile("Throws", statistics.throws),
      tile("Dice", statistics.dice),
      tile("Tests that stand out", rows.filter(standsOut).length, {
        note: `of ${count(statistics.tests, "test")}`,
      }),
    ),
    card(capital(all[0].group), testTable(all)),
    card("By dice thrown, and by who threw them", h("div", {}, others.map(foldedGroup))),
    counted(sample, notes),
  ];
}

/** @param {Test[]} tests */
function testTable(tests) {
  return dataTable(tests, { label: capital(tests[0].group), columns: COLUMNS, none: "No tests." });
}

/** @param {Test[]} tests */
function foldedGroup(tests) {
  const odd = tests.filter(standsOut).length;
  const isTested = tests.some((test) => test.finding !== "too few");
  const finding = odd
    ? badge(count(odd, "stands out", "stand out"), "bad")
    : badge(isTested ? "As expected" : "Too few");
  const summary = h("summary", {}, capital(tests[0].group), " ", finding);
  return h("details", { open: odd > 0 }, summary, testTable(tests));
}

/** @param {DiceSample} sample @param {string[]} notes */
function counted({ games, max_games, since, counted_at, unreadable }, notes) {
  return card(
    "What was counted",
    h(
      "p",
      {},
      `The sample is the games that finished last, up to ${points(max_games)} of them. `,
      ["At ", time(counted_at), ` it had ${count(games, "game")}`],
      since && [", of which the first finished at ", time(since)],
      ". It is counted at most once a minute.",
    ),
    h(
      "p",
      {},
      "Practice games are left out, since their dice are known, and so is Today’s game until its seed is revealed. A stand-in’s throws count as its person’s.",
    ),
    unreadable.length > 0 &&
      h(
        "p",
        { class: "banner warn" },
        "These logs are damaged, and were counted only up to the damage:",
        unreadable.map((table) => tableLink(table)),
      ),
    h("p", {}, "A test stands out if its interval misses the expected rate. ", notes.join(" ")),
    h("p", {}, "To test other games, or all of them, run ", h("code", {}, "tenk audit stats"), "."),
  );
}

/** @param {Test} test */
function standsOut({ finding }) {
  return finding === "too high" || finding === "too low";
}

/** @param {number} rate */
function share(rate) {
  return `${(rate * 100).toFixed(2)}%`;
}
