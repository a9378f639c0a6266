// One guest: their games, and what an operator can do about them.

import { ask, askReason, badge, button, card, dataTable, download } from "../kit.js";
import { facts, go, guestLink, h, live, page, param, playerName, points } from "../kit.js";
import { setParams, tableLink, time } from "../kit.js";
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
      changes(guest, path),
      button("Export", () => download(`guest-${guest.id}.json`, `${path}/export`)),
    ),
  );
  // The dialogs quote the name, so a new name needs new buttons.
  element.dataset.row = `guest ${guest.name}`;
  return element;
}

/** @param {GuestRow} guest @param {string} path */
function changes({ name, banned }, path) {
  /** @param {string} what @returns {(reason: string) => Promise<unknown>} */
  const remove = (what) => (reason) => ask("DELETE", path + what, { query: { reason } });
  /** @param {string} label @param {string} effect @param {Omit<Parameters<typeof askReason>[0], "text" | "submit">} how */
  const change = (label, effect, how) => {
    const onclick = () =>
      askReason({ text: [name ? playerName(name) : "This guest", effect], submit: label, ...how });
    return h("button", { class: how.danger && "danger", onclick }, `${label}…`);
  };
  return [
    banned
      ? change("Lift ban", " can play again. Their name and their places in rankings come back.", {
          title: "Lift this ban?",
          work: remove("/ban"),
          done: "The ban is lifted.",
        })
      : change(
          "Ban",
          " leaves every table and ranking, and can play no more. Only operators see their name, or the reason. You can lift a ban.",
          {
            title: "Ban this guest?",
            work: (reason) => ask("PUT", `${path}/ban`, { body: { reason } }),
            done: "The guest is banned.",
            danger: true,
          },
        ),
    name &&
      change(
        "Erase name",
        " loses this name everywhere, and cannot take it again. They keep their games, and may choose another. This cannot be undone.",
        {
          title: "Erase this name for good?",
          work: remove("/name"),
          done: "The name is erased.",
          danger: true,
        },
      ),
    change(
      "Erase guest",
      " leaves every table, and loses their name and every device’s sign-in. Their games stay, with no name. This cannot be undone.",
      {
        title: "Erase this guest for good?",
        work: (reason) => remove("")(reason).then(() => go("#/guests")),
        done: "The guest is erased.",
        danger: true,
      },
    ),
  ];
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
