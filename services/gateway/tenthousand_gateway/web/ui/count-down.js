const TICK_MS = 200;

/** The time left until a moment on the server's clock. */
export class CountDown extends HTMLElement {
  /** @type {() => number} */
  #msLeft = () => NaN;
  #timer = 0;

  /** @param {{fromS?: number, onAppear?: () => void, onZero?: () => void}} [options] it is hidden until `fromS` remain */
  constructor({ fromS = Infinity, onAppear, onZero } = {}) {
    super();
    this.fromS = fromS;
    this.onAppear = onAppear;
    this.onZero = onZero;
  }

  /** @param {import("../api/client.js").ServerClock} clock @param {string | null | undefined} time */
  until(clock, time) {
    this.#msLeft = () => (time ? clock.msUntil(time) : NaN);
    this.#tick();
    return this;
  }

  stop() {
    this.#msLeft = () => NaN;
    this.#tick();
  }

  connectedCallback() {
    this.setAttribute("role", "timer");
    this.#timer = setInterval(() => this.#tick(), TICK_MS);
    this.#tick();
  }

  disconnectedCallback() {
    clearInterval(this.#timer);
  }

  #tick() {
    const seconds = Math.max(0, Math.ceil(this.#msLeft() / 1000));
    const [before, text] = [this.textContent, seconds <= this.fromS ? inWords(seconds) : ""];
    this.hidden = !text;
    if (text === before) return;
    this.textContent = text;
    if (!before) this.onAppear?.();
    else if (seconds === 0) this.onZero?.();
  }
}

/** @param {number} seconds */
function inWords(seconds) {
  if (seconds <= 90) return `${seconds} s`;
  const minutes = Math.ceil(seconds / 60);
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

customElements.define("count-down", CountDown);
