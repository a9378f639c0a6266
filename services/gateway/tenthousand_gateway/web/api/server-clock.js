/** The server's time. The device's own clock may be wrong by any amount, so it is never read. */
export class ServerClock {
  #offsetMs = -Infinity;

  /** Every message is late, so the one that puts the server furthest ahead is the truest. @param {string} now */
  hear(now) {
    this.#offsetMs = Math.max(this.#offsetMs, Date.parse(now) - performance.now());
  }

  /** For a new connection: the server may be another, and a sleeping phone stops counting. @param {string} now */
  restart(now) {
    this.#offsetMs = -Infinity;
    this.hear(now);
  }

  /** @param {string} time */
  msUntil(time) {
    return Date.parse(time) - performance.now() - this.#offsetMs;
  }
}
