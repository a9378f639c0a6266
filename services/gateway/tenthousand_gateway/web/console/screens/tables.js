import { badge, capital, checkFilter, filterBar, guestLink, h, page, pagedTable } from "../kit.js";
import { param, searchFilter, selectFilter, tableLink, time } from "../kit.js";
import { MODES, phaseBadge } from "../table/words.js";

const POLL_MS = 5000;
const PHASES = ["lobby", "briefing", "playing", "paused", "ended", "closed"];

/** @typedef {import("../../types.js").schemas.TableRow} TableRow */

/** @type {import("../kit/lists.js").Column<TableRow>[]} */
const COLUMNS = [
  { title: "Table", cell: (row) => tableLink(row.id, row.code) },
  {
    title: "Phase",
    cell: (row) => [row.stuck && badge("Stuck", "bad"), " ", phaseBadge(row.phase)],
  },
  {
    title: "Players",
    cell: ({ players, guests }) =>
      h(
        "ul",
        { class: "names" },
        players.map((name, at) => h("li", {}, guestLink(guests[at], name))),
      ),
  },
  { title: "Kind", cell: (row) => MODES[row.mode] },
  { title: "Opened", cell: (row) => time(row.opened_at) },
];

/** @param {AbortSignal} signal */
export function tables(signal) {
  /** @type {[string, string][]} */
  const phases = PHASES.map((phase) => [phase, capital(phase)]);
  return page(
    {
      title: "Tables",
      about: "Stuck ones first, then the newest. A search finds finished ones too.",
    },
    filterBar(
      searchFilter("q", "Code, id or player"),
      selectFilter("phase", "Phase", [["", "Any live"], ...phases]),
      checkFilter("stuck", "Only stuck"),
    ),
    pagedTable(signal, {
      path: "operator/tables",
      query: () => ({ q: param("q"), phase: param("phase"), stuck: param("stuck") !== "" }),
      field: "tables",
      label: "Tables",
      columns: COLUMNS,
      key: (row) => row.id,
      none,
      everyMs: POLL_MS,
    }),
  );
}

function none() {
  if (param("q") || param("phase")) return "No table matches.";
  return param("stuck") ? "No table is stuck." : "No table is live just now.";
}
