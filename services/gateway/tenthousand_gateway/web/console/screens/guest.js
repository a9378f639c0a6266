// One guest: their games, and what an operator can do about them.

import { ask, badge, button, card, dataTable, download } from "../kit.js";
import { facts, guestLink, h, live, page, param, playerName, points } from "../kit.js";
import { setParams, tableLink, time } from "../kit.js";
import { ban, eraseGuest, eraseName, liftBan } from "../moderation.js";
import { MODES } from "../table/words.js";

const PAGE_ROWS = 20;

/**
 * @typedef {import("../../types.js").schemas.GuestRow} GuestRow
 * @typedef {import("../../types.js").schemas.FoundGame} FoundGame
 * @typedef {import("../../types.js").schemas.FoundGames} FoundGames
 */

/** @param {AbortSignal} signal @param {string} id */
export function guest(signal, id) {
  const path = `operator/guests/${encodeURIComponent(id)}`;
  /** @param {AbortSignal} signal @returns {Promise<[GuestRow, FoundGames]>} */
  const load = async (signal) => {
    const query = { guest: id, before: param("before"), limit: PAGE_ROWS };
    return [await ask("GET", path, { signal }), await ask("GET", "audit/games", { query, signal })];
  };
  return page(
    { title: "Guest" },
    live(signal, { load, draw: ([found, games]) => [about(found, path), ...gameList(games, id)] }),
  );
}

/** @param {GuestRow} guest @param {string} path */
function about(guest, path) {
  const element = card(
    [playerName(guest.name), " ", guest.banned && badge("Banned", "bad")],
    facts(
      ["Id", h("span", { class: "id" }, guest.id)],
      ["First seen", time(guest.created_at)],
      ["Tables", points(guest.tables)],
      guest.banned && ["Banned", time(guest.banned_at)],
      guest.banned && ["Reason", h("bdi", { class: "name" }, guest.ban_reason)],
    ),
    h(
      "div",
      { class: "tools" },
      guest.banned ? liftBan(guest) : ban(guest),
      guest.name && eraseName(guest),
      eraseGuest(guest),
      button("Export", () => download(`guest-${guest.id}.json`, `${path}/export`)),
    ),
  );
  // The dialogs quote the name, so a new name needs new buttons.
  element.dataset.row = `guest ${guest.name}`;
  return element;
}

/** @param {FoundGames} found @param {string} id */
function gameList({ games, next }, id) {
  /** @param {FoundGame} game */
  const own = (game) => game.seats.find((seat) => seat.guest === id);
  /** @param {FoundGame} game */
  const others = (game) =>
    game.seats
      .filter((seat) => seat !== own(game))
      .flatMap((seat, at) => [at > 0 && ", ", guestLink(seat.guest, seat.name)]);
  /** @type {import("../kit/lists.js").Column<FoundGame>[]} */
  const columns = [
    { title: "Table", cell: (game) => tableLink(game.id, game.code ?? game.day) },
    { title: "Opened", cell: (game) => time(game.opened_at) },
    { title: "Kind", cell: (game) => MODES[game.mode] },
    { title: "With", cell: others },
    { title: "Outcome", cell: (game) => outcome(game, own(game)?.seat) },
    { title: "Total", kind: "number", cell: (game) => own(game)?.total ?? "–" },
  ];
  /** @param {string} label @param {string | null} before @param {boolean} disabled */
  const turn = (label, before, disabled) =>
    h("button", { onclick: () => setParams({ before }), disabled, "data-before": before }, label);
  const isNewest = !param("before");
  return [
    h("h2", {}, "Games"),
    dataTable(games, { label: "Games", columns, none: "No games.", key: (game) => game.id }),
    (next || !isNewest) &&
      h("div", { class: "pager" }, turn("Newest", null, isNewest), turn("Older", next, !next)),
  ];
}

/** @param {FoundGame} game @param {number | undefined} seat */
function outcome({ outcome, winners }, seat) {
  if (outcome === "running") return badge("Live", "good");
  if (!winners) return `Closed: ${outcome}`;
  return winners.some((winner) => winner === seat) ? "Won" : "Lost";
}
