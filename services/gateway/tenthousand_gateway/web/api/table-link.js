// A table's socket, kept open: it gets every event once, and repeats a command until it is answered.

import { randomHex } from "../device/random.js";
import { setReconnecting } from "../ui/shell.js";
import { forgetGuest, guest } from "./guest.js";
import { backOffMs, Problem } from "./http.js";
import { ServerClock } from "./server-clock.js";

const SILENCE_MS = 11_000; // two missed heartbeats
const ANSWER_MS = 4_000;
const RESEND_MS = 500;

/**
 * @typedef {object} Listener
 * @property {(events: LogEvent[], catchingUp: boolean) => void} update
 * @property {(problem: Problem) => void} refused The table cannot be followed at all.
 * @property {() => void} rewound The server has fewer events than this device has seen.
 * @typedef {{frame: string, resolve: () => void, reject: (problem: Problem) => void}} Unanswered
 */

export class TableLink {
  /** Set before the listener first hears anything. */
  view = /** @type {View} */ ({});
  /** @type {LogEvent[]} */
  events = [];
  /** @type {number[] | null} */
  present = null;
  clock = new ServerClock();

  /** @type {WebSocket | null} */
  #socket = null;
  /** @type {Map<string, Unanswered>} */
  #unanswered = new Map();
  #greeted = false;
  #failures = 0;
  #timer = 0;
  #listener;
  #signal;

  /** @param {string} id @param {Listener} listener @param {AbortSignal} signal */
  constructor(id, listener, signal) {
    this.id = id;
    this.#listener = listener;
    this.#signal = signal;
    // A phone that wakes has a socket that looks open and is dead.
    const wake = () => document.hidden || this.#connect();
    document.addEventListener("visibilitychange", wake, { signal });
    addEventListener("online", wake, { signal });
    addEventListener("offline", () => this.#lost(), { signal });
    signal.addEventListener("abort", () => this.#stop());
    this.#connect();
  }

  get connected() {
    return this.#greeted;
  }

  /** This device's seat, if it has one. */
  get me() {
    const id = guest()?.id;
    return this.view.seats.find((seat) => id && seat.guest === id) ?? null;
  }

  /** @param {Command} command @returns {Promise<void>} */
  send(command) {
    const id = randomHex(8);
    return new Promise((resolve, reject) => {
      this.#unanswered.set(id, { frame: JSON.stringify({ ...command, id }), resolve, reject });
      this.#transmit(id);
    });
  }

  /** @param {string} id */
  #transmit(id) {
    const waiting = this.#unanswered.get(id);
    if (!waiting || !this.#greeted) return;
    this.#socket?.send(waiting.frame);
    this.#after(ANSWER_MS, () => this.#lost());
  }

  #connect() {
    this.#hangUp();
    const address = `${location.origin.replace("http", "ws")}/v1/tables/${this.id}/socket`;
    const socket = (this.#socket = new WebSocket(address));
    const hello = { type: "hello", token: guest()?.token, after: this.events.length };
    socket.onopen = () => socket.send(JSON.stringify(hello));
    socket.onmessage = (message) => this.#hear(JSON.parse(message.data));
    socket.onclose = () => this.#lost();
    this.#after(SILENCE_MS, () => this.#lost());
  }

  /** @param {Frame} frame */
  #hear(frame) {
    this.#after(SILENCE_MS, () => this.#lost());
    if (frame.type === "update") {
      this.#update(frame);
    } else if (frame.type === "presence") {
      this.present = frame.seats;
      this.#listener.update([], false);
    } else if (frame.type === "refused") {
      const problem = new Problem(frame.code, frame.detail);
      if (frame.command) this.#refusedCommand(frame.command, problem, frame.retry_after_ms ?? 0);
      else if (!this.#greeted) this.#refusedHello(problem);
    }
  }

  /** @param {Frame & {type: "update"}} frame */
  #update({ events, table, command }) {
    const catchingUp = !this.#greeted;
    this.view = table;
    this.events = this.events.concat(events);
    this.#greeted = true;
    this.#failures = 0;
    setReconnecting(this, false);
    if (catchingUp) {
      this.clock.restart(table.now);
      for (const id of this.#unanswered.keys()) this.#transmit(id);
    }
    this.clock.hear(table.now);
    if (command) this.#take(command)?.resolve();
    this.#listener.update(events, catchingUp);
  }

  /** @param {string} id @param {Problem} problem @param {number} waitMs */
  #refusedCommand(id, problem, waitMs) {
    setReconnecting(this, problem.code === "unavailable");
    const passes =
      problem.code === "unavailable" || (problem.code === "rate_limited" && waitMs <= 3000);
    if (passes) setTimeout(() => this.#transmit(id), Math.max(RESEND_MS, waitMs));
    else this.#take(id)?.reject(problem);
  }

  /** @param {Problem} problem */
  #refusedHello(problem) {
    if (problem.code === "unauthenticated" && guest()) {
      forgetGuest();
    } else if (problem.code === "invalid" && this.events.length) {
      this.#listener.rewound();
    } else if (["not_found", "sealed", "invalid", "unauthenticated"].includes(problem.code)) {
      this.#listener.refused(problem);
    }
  }

  /** @param {string} id */
  #take(id) {
    const waiting = this.#unanswered.get(id);
    this.#unanswered.delete(id);
    return waiting;
  }

  #lost() {
    this.#hangUp();
    setReconnecting(this, true);
    this.#after(backOffMs(this.#failures++), () => this.#connect());
  }

  #stop() {
    this.#hangUp();
    setReconnecting(this, false);
  }

  #hangUp() {
    clearTimeout(this.#timer);
    this.#greeted = false;
    const socket = this.#socket;
    this.#socket = null;
    if (!socket) return;
    socket.onmessage = socket.onclose = null;
    // Closing one that is still connecting is reported as an error.
    if (socket.readyState === WebSocket.CONNECTING) socket.onopen = () => socket.close();
    else socket.close();
  }

  /** @param {number} ms @param {() => void} then */
  #after(ms, then) {
    clearTimeout(this.#timer);
    if (!this.#signal.aborted) this.#timer = setTimeout(then, ms);
  }
}
