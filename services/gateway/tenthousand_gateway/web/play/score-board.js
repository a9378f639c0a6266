import { fill, h } from "../ui/dom.js";
import { points } from "../ui/words.js";

/** Every seat's total, with whose turn it is. */
export class ScoreBoard extends HTMLElement {
  /**
   * @param {import("./scene.js").Scene} scene @param {import("../ui/words.js").SeatNames} names
   * @param {number} target @param {Record<number, string>} notes in place of a seat's last turn
   */
  show(scene, names, target, notes) {
    const seats = names.seats.map(({ seat }) => {
      const total = scene.totals[seat] ?? 0;
      return h(
        "div",
        {
          class: "seat",
          role: "listitem",
          "data-seat": seat,
          "aria-current": seat === scene.seat && "true",
        },
        h("span", { class: "who", title: names.name(seat) }, names.line(seat, names.who(seat))),
        h("b", { class: "total" }, points(total)),
        h("small", {}, notes[seat] ?? scene.lastTurns[seat]),
        h("progress", { max: target, value: total, "aria-hidden": "true" }),
      );
    });
    this.setAttribute("role", "list");
    this.setAttribute("aria-label", "Totals");
    this.dataset.seats = String(seats.length);
    fill(this, seats);
  }
}

customElements.define("score-board", ScoreBoard);
