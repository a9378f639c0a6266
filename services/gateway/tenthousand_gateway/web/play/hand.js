// The area under the dice: advice or the reason for a wait, and the buttons.

import { CountDown } from "../ui/count-down.js";
import { fill, h } from "../ui/dom.js";
import { settle } from "../ui/settle.js";
import { MoveButtons } from "./move-buttons.js";
import { callButton, takeBackButton } from "./stand-ins.js";
import { waitAt } from "./waiting.js";

export class Hand {
  #advice = h("p", { class: "advice", role: "status" });
  /** It is outside the advice, which a screen reader would repeat at each tick. */
  #ending = h("p", { class: "wait" });
  #countDown = new CountDown();
  #offer = h("div", { class: "offer" });
  #link;
  #turn;

  /** @param {import("../api/table-link.js").TableLink} link @param {import("./my-turn.js").MyTurn} turn */
  constructor(link, turn) {
    this.#link = link;
    this.#turn = turn;
    this.buttons = new MoveButtons(turn);
    const words = h("div", { class: "words" }, this.#advice, this.#ending);
    this.element = h("div", { class: "hand" }, words, this.buttons.element, this.#offer);
  }

  /** Call this every second too, since waits depend on time. @param {import("../ui/words.js").SeatNames} names @param {number | null} shownSeat */
  show(names, shownSeat) {
    const { me, view, clock, connected } = this.#link;
    const { open, appraisal, sending, remark } = this.#turn;
    const wait = waitAt(this.#link, names, shownSeat);
    const held = sending && !connected && "Your move will be sent when the connection is back.";
    fill(this.#advice, held || (open && remark) || appraisal?.advice || wait.text);
    fill(this.#ending, wait.endsAt && [`${wait.ending} `, this.#countDown, "."]);
    this.#countDown.until(clock, wait.endsAt);

    const offer = this.#offered(names);
    if (!this.#offer.querySelector("[aria-busy]")) fill(this.#offer, offer);
    const moves = this.buttons.element;
    const hidden = Boolean(!me || offer || wait.stalled);
    if (moves.hidden && !hidden) settle(moves);
    moves.hidden = hidden;
    this.buttons.show(view.rules);
  }

  /** @param {import("../ui/words.js").SeatNames} names */
  #offered(names) {
    const { me, view, id } = this.#link;
    if (!me) {
      const bringSeat = { class: "button plain", href: `/transfer?then=/table/${id}` };
      const hasPeople = view.seats.some((seat) => seat.guest);
      return hasPeople && h("a", bringSeat, "Bring my seat from another browser");
    }
    if (view.phase !== "playing") return null;
    return me.stand_in ? takeBackButton(this.#link) : callButton(this.#link, names);
  }
}
