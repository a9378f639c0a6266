// The queue of names that players reported.

import { ask, askReason, guestLink, h, page, pagedTable, playerName, time } from "../kit.js";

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
function buttons({ id, name }) {
  /** @param {string} before @param {string} after */
  const about = (before, after) => [before, h("b", {}, playerName(name)), after];
  const dismiss = () =>
    askReason({
      title: "Dismiss the reports?",
      text: about("", " keeps their name. The same players cannot report it again."),
      submit: "Dismiss",
      optional: true,
      work: (reason) => ask("DELETE", `operator/reports/${id}`, { query: { reason } }),
      done: "Dismissed.",
    });
  const eraseName = () =>
    askReason({
      title: "Erase this name?",
      text: about("The name ", " is erased everywhere. The guest plays on, and may take another."),
      submit: "Erase name",
      danger: true,
      work: (reason) => ask("DELETE", `operator/guests/${id}/name`, { query: { reason } }),
      done: "The name is erased.",
    });
  const ban = () =>
    askReason({
      title: "Ban this guest?",
      text: about("", " leaves their tables and the rankings, and cannot play until you lift it."),
      submit: "Ban",
      danger: true,
      work: (reason) => ask("PUT", `operator/guests/${id}/ban`, { body: { reason } }),
      done: "Banned.",
    });
  return [
    h("button", { onclick: dismiss }, "Dismiss…"),
    h("button", { class: "danger", onclick: eraseName }, "Erase name…"),
    h("button", { class: "danger", onclick: ban }, "Ban…"),
  ];
}
