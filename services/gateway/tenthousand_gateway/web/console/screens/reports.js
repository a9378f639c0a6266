// The queue of names that players reported.

import { ask, askReason, guestLink, h, page, pagedTable, playerName, time } from "../kit.js";
import { ban, eraseName } from "../moderation.js";

const POLL_MS = 10_000;

/** @typedef {import("../../types.js").schemas.ReportedGuest} ReportedGuest */

/** @param {AbortSignal} signal */
export function reports(signal) {
  /** @type {import("../kit/lists.js").Column<ReportedGuest>[]} */
  const columns = [
    { title: "Reported as", cell: names },
    { title: "Reporters", cell: (row) => row.reporters, kind: "number" },
    { title: "Last report", cell: (row) => time(row.last_at) },
    { title: "Decide", cell: buttons, kind: "buttons" },
  ];
  return page(
    { title: "Reports", about: "Names that players reported, with the most reported first." },
    pagedTable(signal, {
      path: "operator/reports",
      field: "guests",
      label: "Reported guests",
      columns,
      // The dialogs show the name, so a renamed guest needs new buttons.
      key: (row) => `${row.id} ${row.name}`,
      none: "No report is waiting.",
      everyMs: POLL_MS,
    }),
  );
}

/** @param {ReportedGuest} guest */
function names({ id, name, reported_names }) {
  return [
    ...reported_names.map((reported) => h("div", {}, guestLink(id, reported))),
    (reported_names.length > 1 || reported_names[0] !== name) &&
      h("div", { class: "quiet" }, "Now called ", playerName(name)),
  ];
}

/** @param {ReportedGuest} guest */
function buttons(guest) {
  const dismiss = () =>
    askReason({
      title: "Dismiss the reports?",
      text: [
        h("b", {}, playerName(guest.name)),
        " keeps their name. The same players cannot report it again.",
      ],
      submit: "Dismiss",
      optional: true,
      work: (reason) => ask("DELETE", `operator/reports/${guest.id}`, { query: { reason } }),
      done: "Dismissed.",
    });
  return [h("button", { onclick: dismiss }, "Dismiss…"), eraseName(guest), ban(guest)];
}
