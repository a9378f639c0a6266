import { CountDown } from "./count-down.js";
import { fill, h } from "./dom.js";

/** Says what a wait is for, and how long is left. A screen reader hears only the words change. */
export class WaitLine {
  #words = h("span", { role: "status" });
  #countDown;

  /** @param {() => void} [redraw] is called when the time is up */
  constructor(redraw) {
    // The time can already be up when the count appears.
    this.#countDown = new CountDown({ onZero: redraw, onAppear: redraw });
    this.element = h("p", {}, this.#words, " ", this.#countDown);
  }

  /** @param {import("./dom.js").Child} words */
  say(words) {
    fill(this.#words, words);
    this.#countDown.stop();
  }

  /**
   * The time left follows the words, so they end with "in".
   * @param {string} words @param {import("../api/client.js").ServerClock} clock @param {string} time
   */
  count(words, clock, time) {
    fill(this.#words, words);
    this.#countDown.until(clock, time);
  }
}
