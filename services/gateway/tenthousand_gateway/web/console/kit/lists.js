import { h } from "../../ui/dom.js";
import { points } from "../../ui/words.js";
import { param, setParams } from "../address.js";
import { ask } from "../api.js";
import { live } from "./loading.js";
import { empty } from "./parts.js";

const PAGE_ROWS = 50;
const REM_PER_COLUMN = 6;

/** @typedef {import("../../ui/dom.js").Child} Child */

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => Child} cell
 * @property {"number" | "buttons"} [kind]
 */

/**
 * @template Row
 * @typedef {object} Listing
 * @property {string} label The table's name for a screen reader.
 * @property {Column<Row>[]} columns
 * @property {string | (() => Child)} none What to say if there are no rows.
 * @property {(row: Row) => string} [key] What a row is about. Without it, a changed row is replaced.
 */

/** Where the columns do not fit, each row becomes a list. @template Row @param {Row[]} rows @param {Listing<Row>} listing */
export function dataTable(rows, { label, columns, none, key = (row) => JSON.stringify(row) }) {
  if (!rows.length) return empty(typeof none === "string" ? none : none());
  const headings = columns.map(({ title, kind }) =>
    h(
      "th",
      { scope: "col", class: kind },
      h("span", { class: kind === "buttons" && "unseen" }, title),
    ),
  );
  /** @param {Row} row */
  const cells = (row) =>
    columns.map(({ title, cell, kind }) => {
      const value = cell(row);
      const shown = typeof value === "number" ? points(value) : value;
      return h("td", { class: kind, "data-label": title }, h("div", {}, shown));
    });
  const body = rows.map((row) => h("tr", { "data-row": key(row) }, cells(row)));
  const head = h("thead", {}, h("tr", {}, headings));
  const table = h("table", { "aria-label": label }, head, h("tbody", {}, body));
  const box = h("div", { class: "data" }, table);
  // A container query's em is the container's own, so this sets the width at which the rows
  // become lists.
  box.style.fontSize = `${Math.max(columns.length, 2.5) * REM_PER_COLUMN}rem`;
  return box;
}

/**
 * A route that takes `offset` and `limit`, and gives its rows in `field` with the `next` offset.
 * The offset is kept in the address.
 * @template Row
 * @param {AbortSignal} signal
 * @param {Listing<Row> & {path: string, field: string, query?: () => import("../api.js").Query, everyMs?: number}} how
 */
export function pagedTable(signal, { path, field, query, everyMs, ...listing }) {
  const offset = () => Number(param("offset")) || 0;
  const box = live(signal, {
    everyMs,
    load: (signal) =>
      ask("GET", path, { query: { ...query?.(), offset: offset(), limit: PAGE_ROWS }, signal }),
    draw: ({ [field]: rows, next }) => [
      dataTable(rows, offset() ? { ...listing, none: "There are no more." } : listing),
      (offset() > 0 || next != null) &&
        h(
          "div",
          { class: "pager" },
          rows.length > 0 &&
            h(
              "span",
              { class: "quiet" },
              `${points(offset() + 1)}–${points(offset() + rows.length)}`,
            ),
          turn("Previous", offset() > 0 && Math.max(0, offset() - PAGE_ROWS)),
          turn("Next", next ?? false),
        ),
    ],
  });
  /** @param {string} label @param {number | false} to */
  function turn(label, to) {
    const onclick = () => {
      setParams({ offset: to || null });
      box.focus({ preventScroll: true });
      if (box.getBoundingClientRect().top < 0) box.scrollIntoView();
    };
    return h("button", { onclick, disabled: to === false, "data-offset": to }, label);
  }
  box.tabIndex = -1;
  return box;
}
