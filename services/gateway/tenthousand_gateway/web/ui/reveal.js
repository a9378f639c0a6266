// A day's dice, and all games played on them, are secret until a fixed time after the day begins.

import { h } from "./dom.js";
import { currentPath } from "./site.js";

const SEALED_FOR_MS = 26 * 3_600_000;

/** When a day's secret ends, in this device's time zone. @param {string} day */
export function revealInWords(day) {
  const moment = new Date(Date.parse(day) + SEALED_FOR_MS);
  const time = moment.toLocaleTimeString([], { timeStyle: "short" });
  return `${time} on ${moment.toLocaleDateString("en-GB", { day: "numeric", month: "long" })}`;
}

/** What to show in place of the sealed table or replay at this address. Its id has its day. */
export function sealedGame() {
  const path = currentPath();
  const day = path.replace(/.*?\/d(\d{4})(\d\d)(\d\d)-.*/, "$1-$2-$3");
  const transfer = `/transfer?then=${encodeURIComponent(path + location.search)}`;
  return [
    h(
      "p",
      {},
      `Everyone gets the same dice in the daily game, so only its player can see this one until ${revealInWords(day)}, your time.`,
    ),
    h("a", { class: "button primary", href: "/today" }, "Play today’s game"),
    h("a", { class: "button plain", href: transfer }, "It is my game, from another browser"),
  ];
}
