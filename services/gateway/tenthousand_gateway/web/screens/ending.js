// A table that is over: the result, a rematch, and ways to look back.

import { downloadLog, readLog } from "../api/log.js";
import { checkDice } from "../proof/check.js";
import { seenLogOf } from "../proof/seen-log.js";
import { action, fillLater, lazyDetails, showingErrors } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { show } from "../ui/router.js";
import { setTitle } from "../ui/shell.js";
import { SeatNames, points } from "../ui/words.js";
import { dayCards } from "./day-cards.js";
import { rematchFooter } from "./rematch.js";
import { seatReportButton } from "./report-name.js";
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
  const { id, winners, closed_as, mode, day } = link.view;
  const played = link.events.some((event) => event.type === "rolled");
  const closed = link.events.find((event) => event.type === "table_closed");
  const rematch = winners && mode !== "daily" ? rematchFooter(link, signal) : null;
  const totals = h("ol", { class: "felt standings" });
  const daily = h("div", { class: "stack" });
  const reviewed = h("div", { hidden: !winners });
  const lookingBack = [
    reviewed,
    lazyDetails("Check the dice", () => diceReport(id)),
    h(
      "div",
      { class: "pair" },
      h("a", { class: "button", href: `/replay/${id}` }, "Replay"),
      action("Download the log", () => downloadLog(id)),
    ),
  ];
  const seatNames = () => new SeatNames(link.view.seats, link.me?.seat ?? null);
  const title = () => (winners ? `${seatNames().outcome(winners)}!` : "This table has closed");
  show(
    root,
    title(),
    !winners && h("p", {}, CLOSINGS[closed_as ?? ""] ?? "Whoever runs this server closed it."),
    closed?.note && h("p", {}, `Their reason: ${closed.note}`),
    played && totals,
    daily,
    played && lookingBack,
    h("a", { class: "button plain", href: "/" }, "Home"),
    rematch?.element,
  );

  let shownNames = "";
  /** Draws all that has a name in it, again whenever someone is renamed or erased. */
  const showNames = () => {
    const names = seatNames();
    const labels = JSON.stringify(link.view.seats.map(({ seat }) => names.label(seat)));
    if (labels === shownNames) return;
    shownNames = labels;
    root.querySelector("h1")?.replaceChildren(title());
    setTitle(title());
    fill(totals, standings(link, names));
    if (winners) reviewed.replaceChildren(lazyDetails("Review the game", () => review(id, names)));
    if (mode === "daily" && day) showingErrors(fillLater(daily, dayCards(day, signal)));
  };
  /** @param {LogEvent[]} events */
  const update = (events) => {
    showNames();
    rematch?.update(events);
  };
  update([]);
  return { update };
}

/** @param {import("../api/table-link.js").TableLink} link @param {SeatNames} names */
function standings(link, names) {
  const { seats, winners } = link.view;
  return [...seats]
    .sort((a, b) => b.total - a.total)
    .map((each) => {
      const { seat, total } = each;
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
        seatReportButton(link, each),
        h("b", {}, points(total)),
      );
    });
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
