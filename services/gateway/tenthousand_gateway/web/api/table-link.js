// A link to a table, as this device's guest. It closes when the player leaves the screen.

import { redraw, showProblem } from "../ui/router.js";
import { setReconnecting } from "../ui/shell.js";
import { SITE } from "../ui/site.js";
import * as client from "./client.js";
import { forgetGuest, guest, noteBan } from "./guest.js";
import { watchMySeat } from "./guest-watch.js";
import { noticeFromLink } from "./notice-watch.js";

export class TableLink extends client.TableLink {
  #signal;

  /** @param {string} id @param {client.Following["update"]} update @param {AbortSignal} signal */
  constructor(id, update, signal) {
    const checkMySeat = watchMySeat();
    super(SITE, id, {
      token: () => guest()?.token,
      update: (events, catchingUp) => {
        checkMySeat(this.view.seats);
        update?.(events, catchingUp);
      },
      reconnecting: (lost) => setReconnecting(signal, lost),
      notice: noticeFromLink(signal),
      refused,
      rewound: redraw,
    });
    this.#signal = signal;
    signal.addEventListener("abort", () => this.close());
  }

  /** This device's seat, if it has one. */
  get me() {
    const id = guest()?.id;
    return this.view.seats.find((seat) => id && seat.guest === id) ?? null;
  }

  /**
   * Never rejects after the player has left the screen.
   * @param {Command} command @returns {Promise<View>}
   */
  send(command) {
    return new Promise((resolve, reject) => {
      noteBan(super.send(command)).then(
        resolve,
        (problem) => this.#signal.aborted || reject(problem),
      );
    });
  }
}

/** @param {{phase: string}} table */
export function isOver({ phase }) {
  return phase === "ended" || phase === "closed";
}

/** A guest whom the server has forgotten can still watch. @param {client.Problem} problem */
function refused(problem) {
  if (problem.code !== "unauthenticated" || !guest()) return showProblem(problem);
  forgetGuest();
}
