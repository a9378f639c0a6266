// A day's ranking, in which each row leads to its guest.

import { ask, dayFilter, filterBar, guestLink, page, pagedTable, param } from "../kit.js";
import { poll, tableLink } from "../kit.js";

/** @typedef {import("../../types.js").schemas.RankedGuest} RankedGuest */

/** @param {AbortSignal} signal */
export function ranking(signal) {
  /** @type {import("../kit/lists.js").Column<RankedGuest>[]} */
  const columns = [
    { title: "Rank", kind: "number", cell: (row) => row.rank },
    { title: "Guest", cell: (row) => guestLink(row.guest, row.name) },
    {
      title: "Result",
      cell: (row) => (row.won ? "Won" : "Lost") + (row.used_hints ? ", with hints" : ""),
    },
    { title: "Turns", kind: "number", cell: (row) => row.turns },
    { title: "Total", kind: "number", cell: (row) => row.total },
    { title: "Table", cell: (row) => tableLink(row.table) },
  ];
  const days = dayFilter("day", "Day (UTC)");
  const input = /** @type {HTMLInputElement} */ (days.querySelector("input"));
  // The server says which day it is. If it cannot, the list below reports that.
  poll(signal, {
    load: (signal) => ask("GET", "daily", { signal }),
    loaded: ({ day }) => (input.value ||= day),
    failed() {},
  });
  return page(
    { title: "Ranking", about: "Today’s game as players see it, so without banned guests." },
    filterBar(days),
    pagedTable(signal, {
      path: "operator/ranking",
      field: "entries",
      query: () => ({ day: param("day") }),
      label: "Ranking",
      columns,
      key: (row) => row.table,
      none: "Nobody is ranked on this day.",
    }),
  );
}
