// The throwing gesture: hold, shake and let go. It affects only the animation, never the dice.
// A throw risks points, so it takes changes of direction, which no swipe or resting thumb has.

import { clatter } from "../device/feedback.js";
import { FROM_ME } from "./tumble.js";

const HOLD_MS = 250;
const DRAG_PX = 10;
const TAP_PX = 20;
const PULL_PX = 36;
const RATTLE_PX = 45;
const STROKE_PX = 20;
const STROKE_M_PER_S2 = 8;
const REVERSALS = 2;

/**
 * @typedef {object} Hand
 * @property {(target: Element) => boolean} canHold
 * @property {(target: Element) => boolean} takesTaps If true, a slow tap throws too.
 * @property {(pull: {x: number, y: number} | null) => void} shake
 * @property {(fling: import("./tumble.js").Fling) => void} release
 */

let askedForMotion = false;

/** @param {HTMLElement[]} surfaces @param {Hand} hand @param {AbortSignal} signal */
export function listenForThrows(surfaces, hand, signal) {
  /** @type {Grip | null} */
  let grip = null;
  let thrown = false;

  /** @param {PointerEvent} event */
  const press = (event) => {
    thrown = false;
    if (!event.isPrimary || event.button !== 0) return grip?.drop();
    grip?.end();
    grip = hand.canHold(/** @type {Element} */ (event.target)) ? new Grip(event, hand) : null;
  };
  /** @param {PointerEvent} event */
  const lift = (event) => {
    if (!grip || !event.isPrimary) return;
    const fling = grip.end();
    thrown = grip.wasHeld;
    grip = null;
    setTimeout(() => (thrown = false), 300);
    if (!fling || event.type === "pointercancel") return;
    askForMotion();
    hand.release(fling);
  };

  for (const surface of surfaces) {
    surface.addEventListener("pointerdown", press);
    surface.addEventListener("contextmenu", (event) => grip && event.preventDefault());
    surface.addEventListener(
      "touchmove",
      (event) => grip?.isShaking && event.cancelable && event.preventDefault(),
      { passive: false },
    );
    // Letting go over the Roll button is also a click on it.
    surface.addEventListener("click", (event) => thrown && event.stopImmediatePropagation(), true);
  }
  addEventListener("pointerup", lift, { signal });
  addEventListener("pointercancel", lift, { signal });
  addEventListener("pointermove", (event) => event.isPrimary && grip?.drag(event), { signal });
  addEventListener("devicemotion", (event) => grip?.jolt(event), { signal });
  addEventListener("keydown", ({ key }) => key === "Escape" && grip?.drop(), { signal });
  addEventListener("blur", () => grip?.drop(), { signal });
  signal.addEventListener("abort", () => grip?.end());
}

class Grip {
  wasHeld = false;
  #dropped = false;
  #isTap;
  #reversals = 0;
  /** The direction of the stroke under way. @type {{x: number, y: number} | null} */
  #heading = null;
  #strokeStart;
  #travelPx = 0;
  #swing = { x: 0, y: 0 };
  #start;
  #last;
  #hand;
  #timer;

  /** @param {PointerEvent} event @param {Hand} hand */
  constructor({ clientX: x, clientY: y, target }, hand) {
    this.#isTap = hand.takesTaps(/** @type {Element} */ (target));
    this.#start = this.#last = this.#strokeStart = { x, y };
    this.#hand = hand;
    this.#timer = setTimeout(() => this.#move(0, 0, { x: 0, y: 0 }), HOLD_MS);
  }

  get isShaking() {
    return this.wasHeld && !this.#dropped;
  }

  /** @param {PointerEvent} event */
  drag({ clientX: x, clientY: y, pointerType }) {
    const pull = { x: x - this.#start.x, y: y - this.#start.y };
    const distancePx = Math.hypot(pull.x, pull.y);
    if (!this.wasHeld && distancePx < DRAG_PX) return;
    // A finger that moves before it has held the dice is scrolling, if there is anywhere to scroll.
    if (!this.wasHeld && pointerType !== "mouse" && canScroll()) return this.#giveWay();
    if (distancePx > TAP_PX) this.#isTap = false;
    const stroke = { x: x - this.#strokeStart.x, y: y - this.#strokeStart.y };
    if (Math.hypot(stroke.x, stroke.y) >= STROKE_PX) {
      this.#strokeStart = { x, y };
      this.#head(stroke);
    }
    this.#move(x - this.#last.x, y - this.#last.y, pull);
    this.#last = { x, y };
  }

  /** @param {DeviceMotionEvent} event */
  jolt({ acceleration }) {
    const [x, y] = [acceleration?.x ?? 0, -(acceleration?.y ?? 0)];
    if (Math.hypot(x, y) > STROKE_M_PER_S2) this.#head({ x, y });
    if (Math.hypot(x, y) > 3) this.#move(x * 2, y * 2, { x: x * 4, y: y * 4 });
  }

  /** Cancels the throw. */
  drop() {
    this.end();
    this.#dropped = this.wasHeld = true;
  }

  /** The throw, or null if there is none. */
  end() {
    clearTimeout(this.#timer);
    if (!this.wasHeld) return null;
    this.#hand.shake(null);
    if (this.#dropped || !(this.#isTap || this.#reversals >= REVERSALS)) return null;
    const { x, y } = this.#swing;
    const speed = Math.hypot(x, y);
    const power = Math.min(1, 0.25 + this.#travelPx / 1500 + speed / 120);
    return speed < 2 ? { ...FROM_ME, power } : { x: x / speed, y: y / speed, power };
  }

  /** Leaves the touch to the browser, which makes it a scroll or a tap. */
  #giveWay() {
    clearTimeout(this.#timer);
    this.#dropped = true;
  }

  /** @param {{x: number, y: number}} stroke */
  #head(stroke) {
    const heading = this.#heading;
    if (heading && stroke.x * heading.x + stroke.y * heading.y >= 0) return;
    if (heading) this.#reversals++;
    this.#heading = stroke;
  }

  /** @param {number} x @param {number} y @param {{x: number, y: number}} pull */
  #move(x, y, pull) {
    if (this.#dropped) return;
    clearTimeout(this.#timer);
    const rattles = Math.floor(this.#travelPx / RATTLE_PX);
    this.#travelPx += Math.hypot(x, y);
    if (!this.wasHeld || Math.floor(this.#travelPx / RATTLE_PX) > rattles) clatter(2, 0.06, true);
    this.wasHeld = true;
    this.#swing = { x: this.#swing.x * 0.6 + x, y: this.#swing.y * 0.6 + y };
    /** @param {number} px */
    const eased = (px) => PULL_PX * Math.tanh(px / (PULL_PX * 3));
    this.#hand.shake({ x: eased(pull.x), y: eased(pull.y) });
  }
}

/** The visual viewport is also smaller than the page when the player has zoomed in. */
function canScroll() {
  return document.documentElement.scrollHeight > (visualViewport?.height ?? innerHeight) + 1;
}

/** iOS asks the player first. Whatever they answer, the pointer still throws. */
function askForMotion() {
  if (askedForMotion) return;
  askedForMotion = true;
  /** @type {any} */ (window.DeviceMotionEvent)?.requestPermission?.().catch(() => {});
}
