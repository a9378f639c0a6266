// Keeps the operators' notice up to date. A table's link brings it, and other pages poll.

import { showNotice } from "../ui/notice.js";
import { SITE } from "../ui/site.js";

const POLL_MS = 10_000;

let links = 0;

export function watchNotice() {
  setInterval(poll, POLL_MS);
  document.addEventListener("visibilitychange", poll);
  poll();
}

/** Stops the polling for as long as a link lasts. @param {AbortSignal} signal */
export function noticeFromLink(signal) {
  links++;
  signal.addEventListener("abort", () => links--);
  return showNotice;
}

async function poll() {
  if (links || document.hidden) return;
  // `ask` would retry and show "Reconnecting…", but the player has asked for nothing.
  const notice = await fetch(`${SITE}/v1/notice`, { signal: AbortSignal.timeout(POLL_MS) })
    .then((response) => response.ok && response.json())
    .catch(() => null);
  if (notice && !links) showNotice(notice);
}
