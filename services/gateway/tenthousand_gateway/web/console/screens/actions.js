// The record of actions.

import { capital, h, page, pagedTable, tableLink, time } from "../kit.js";

const POLL_MS = 10_000;
const ON_A_TABLE = ["pause", "resume", "close"];
const ON_A_GUEST = ["ban", "unban", "erase_name", "dismiss_reports"];

/** @typedef {import("../../types.js").schemas.RecordedAction} RecordedAction */

/** @param {AbortSignal} signal */
export function actions(signal) {
  /** @type {import("../kit/lists.js").Column<RecordedAction>[]} */
  const columns = [
    { title: "When", cell: (row) => time(row.at) },
    { title: "Operator", cell: (row) => row.operator },
    { title: "Action", cell: (row) => capital(row.action.replaceAll("_", " ")) },
    { title: "Target", cell: target },
    { title: "Reason", cell: (row) => row.reason && h("bdi", { class: "name" }, row.reason) },
  ];
  return page(
    { title: "Actions", about: "Every change that an operator made, here or with tenk admin." },
    pagedTable(signal, {
      path: "operator/actions",
      field: "actions",
      label: "Actions",
      columns,
      none: "No operator has changed anything yet.",
      everyMs: POLL_MS,
    }),
  );
}

/** @param {RecordedAction} row */
function target({ action, target }) {
  if (ON_A_TABLE.includes(action)) return tableLink(target);
  if (ON_A_GUEST.includes(action))
    return h("a", { class: "id", href: `#/guests/${target}` }, target);
  return target === "site" ? "The whole site" : h("span", { class: "id" }, target);
}
