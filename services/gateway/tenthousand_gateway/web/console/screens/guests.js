// Find a guest.

import { badge, filterBar, guestLink, h, page, pagedTable, param } from "../kit.js";
import { searchFilter, selectFilter, time } from "../kit.js";

/** @typedef {import("../../types.js").schemas.GuestRow} GuestRow */

/** @param {AbortSignal} signal */
export function guests(signal) {
  /** @type {import("../kit/lists.js").Column<GuestRow>[]} */
  const columns = [
    {
      title: "Name",
      cell: (row) => [guestLink(row.id, row.name), " ", row.banned && badge("Banned", "bad")],
    },
    { title: "Id", cell: (row) => h("span", { class: "id" }, row.id) },
    { title: "Tables", kind: "number", cell: (row) => row.tables },
    { title: "First seen", cell: (row) => time(row.created_at) },
  ];
  const query = () => ({ name: param("name"), banned: param("banned") });
  return page(
    { title: "Guests", about: "Everyone who has given a name, the newest first." },
    filterBar(
      searchFilter("name", "Name or id", "Any part of a name"),
      selectFilter("banned", "Show", [
        ["", "All guests"],
        ["true", "Banned"],
        ["false", "Not banned"],
      ]),
    ),
    pagedTable(signal, {
      path: "operator/guests",
      field: "guests",
      query,
      label: "Guests",
      columns,
      key: (row) => row.id,
      none: () => (param("name") || param("banned") ? "No guest matches." : "No guests yet."),
    }),
  );
}
