// The socket for many tables. It brings the notice, and closes when the player leaves the screen.

import { SITE } from "../ui/site.js";
import { ManyTables } from "./client.js";
import { noticeFromLink } from "./notice-watch.js";

/** @param {AbortSignal} signal @param {ConstructorParameters<typeof ManyTables>[1]} [options] */
export function openManyTables(signal, options) {
  const notice = noticeFromLink(signal, () => socket.connected);
  /** @type {ManyTables} */
  const socket = new ManyTables(SITE, { ...options, notice });
  signal.addEventListener("abort", () => socket.close());
  return socket;
}
