// The listed games that are being played, followed on one socket, and which is best to show.

import { openManyTables } from "../api/many-tables.js";
import { readListed } from "./poll.js";

const MAX_GAMES = 30;
const AVOID_MS = 300_000;

/** @typedef {{link: import("../api/client.js").TableLink, movedAt: number, avoidUntil: number}} Game */

export class LiveGames {
  /** The games of the latest read, by table id, the newest first. @type {Map<string, Game>} */
  #games = new Map();
  #socket;
  #signal;
  #changed;

  /** @param {AbortSignal} signal @param {() => void} changed is called when `views` may differ */
  constructor(signal, changed) {
    this.#socket = openManyTables(signal);
    this.#signal = signal;
    this.#changed = changed;
  }

  /** It is empty where WebSockets are blocked. */
  get views() {
    return [...this.#games.values()]
      .filter(({ link }) => link.connected && link.view.phase === "playing")
      .filter(({ avoidUntil }) => avoidUntil <= performance.now())
      .map(({ link }) => link.view);
  }

  /** The id of the game with the latest move, or else of the newest. */
  get best() {
    return [...this.#games.values()]
      .filter(({ link }) => !link.connected || link.view.phase === "playing")
      .filter(({ avoidUntil }) => avoidUntil <= performance.now())
      .sort((a, b) => b.movedAt - a.movedAt)
      .at(0)?.link.id;
  }

  /** Keeps a game from being `best` until it moves, or for some minutes. @param {string} id */
  avoid(id) {
    const game = this.#games.get(id);
    if (game) game.avoidUntil = performance.now() + AVOID_MS;
  }

  async read() {
    const tables = await readListed("playing", MAX_GAMES, this.#signal);
    const ids = new Set(tables.map(({ id }) => id));
    for (const [id, { link }] of this.#games) if (!ids.has(id)) link.close();
    this.#games = new Map([...ids].map((id) => [id, this.#games.get(id) ?? this.#follow(id)]));
    this.#changed();
  }

  /** @param {string} id @returns {Game} */
  #follow(id) {
    /** @param {LogEvent[]} events */
    const update = (events) => {
      if (events.length) Object.assign(game, { movedAt: performance.now(), avoidUntil: 0 });
      this.#changed();
    };
    const refused = () => this.avoid(id);
    const link = this.#socket.follow(id, { update, refused, present: false, history: false });
    const game = { link, movedAt: 0, avoidUntil: 0 };
    return game;
  }
}
