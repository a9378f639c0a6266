// A table that is over: the result, a rematch, and ways to look back.

import { downloadLog, readLog } from "../api/log.js";
import { cue } from "../device/feedback.js";
import { checkDice } from "../proof/check.js";
import { seenLogOf } from "../proof/seen-log.js";
import { action, fillLater, lazyDetails, showingErrors } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { go, show } from "../ui/router.js";
import { SeatNames, points } from "../ui/words.js";
import { dayCards } from "./day-cards.js";
import { review } from "./review.js";

/** @type {Record<string, string>} */
const CLOSINGS = {
  abandoned: "Everyone left it.",
  idle: "Nobody had played for a long time.",
  revealed: "Its day’s dice were revealed before it was finished.",
  paused: "It had been paused for a long time.",
  restored: "The server was restored from a backup, so its next dice were no longer secret.",
  too_long: "The game had gone on for too many turns.",
};
const MARKS = { pass: ["✓", "Passed"], fail: ["✗", "Failed"], note: ["i", "Note"] };

/** @param {HTMLElement} root @param {import("../api/table-link.js").TableLink} link @param {AbortSignal} signal */
export function ending(root, link, signal) {
  const { id, winners, closed_as, mode, day, seats } = link.view;
  const names = new SeatNames(seats, link.me?.seat ?? null);
  const played = link.events.some((event) => event.type === "rolled");
  const rematch = h("div", { class: "footer", hidden: true });
  const closed = link.events.find((event) => event.type === "table_closed");
  const daily = h("div", { class: "stack" });
  const lookingBack = [
    winners && lazyDetails("Review the game", () => review(id, names)),
    lazyDetails("Check the dice", () => diceReport(id)),
    h(
      "div",
      { class: "pair" },
      h("a", { class: "button", href: `/replay/${id}` }, "Replay"),
      action("Download the log", () => downloadLog(id)),
    ),
  ];
  show(
    root,
    winners ? `${names.outcome(winners)}!` : "This table has closed",
    !winners && h("p", {}, CLOSINGS[closed_as ?? ""] ?? "Whoever runs this server closed it."),
    closed?.note && h("p", {}, `Their reason: ${closed.note}`),
    played && standings(link.view, names),
    daily,
    played && lookingBack,
    h("a", { class: "button plain", href: "/" }, "Home"),
    rematch,
  );
  if (mode === "daily" && day) showingErrors(fillLater(daily, dayCards(day, signal)));

  const playAgain = async () => {
    await link.send({ type: "rematch" });
    go(`/table/${link.view.rematch}`);
  };
  let news = "There is a rematch.";
  /** @param {LogEvent[]} events */
  const update = (events) => {
    if (events.length && link.me) cue("turn", true);
    if (events.length) news = "A rematch starts in a few seconds.";
    const next = link.view.rematch;
    const attributes = { class: "primary", "data-key": "rematch" };
    if (!winners || mode === "daily") return;
    rematch.hidden = !next && !link.me;
    const label = link.me ? "Join the rematch" : "Watch the rematch";
    fill(
      rematch,
      h("p", { role: "status" }, next && news),
      next
        ? action(label, async () => go(`/table/${next}`), attributes)
        : link.me && action("Rematch", playAgain, attributes),
    );
  };
  update([]);
  return { update };
}

/** @param {View} view @param {SeatNames} names */
function standings({ seats, winners }, names) {
  const rows = [...seats]
    .sort((a, b) => b.total - a.total)
    .map(({ seat, total }) => {
      const won = winners?.includes(seat);
      const place = 1 + seats.filter((other) => other.total > total).length;
      return h(
        "li",
        { class: won && "winner" },
        h("span", { class: "place" }, place),
        h(
          "span",
          { class: "grow" },
          names.label(seat),
          won && h("span", { class: "unseen" }, ", winner"),
        ),
        h("b", {}, points(total)),
      );
    });
  return h("ol", { class: "felt standings" }, rows);
}

/** @param {string} table */
async function diceReport(table) {
  const { events, daySeed } = await readLog(table);
  const { findings, complete } = checkDice(events, daySeed, seenLogOf(table));
  let verdict = complete ? "Every die checks out." : "So far, so good.";
  if (findings.some((finding) => finding.verdict === "fail")) {
    verdict = "This game does not check out. Download the log and keep it.";
  }
  const items = findings.map(({ verdict, text }) => {
    const [mark, word] = MARKS[verdict];
    return h(
      "li",
      { "data-verdict": verdict },
      h("span", { role: "img", "aria-label": word }, mark),
      text,
    );
  });
  return [
    h("p", { role: "status" }, h("b", {}, verdict)),
    h("ul", { class: "findings" }, items),
    h(
      "p",
      { class: "quiet" },
      "Before the game the server fixed a secret seed and showed its fingerprint, the commitment. Your browser has just redone the sums itself.",
    ),
  ];
}
