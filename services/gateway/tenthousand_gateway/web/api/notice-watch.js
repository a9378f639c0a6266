// Keeps the operators' notice up to date. A page with no socket or stream polls for it.

import { showNotice } from "../ui/notice.js";
import { SITE } from "../ui/site.js";

const POLL_MS = 10_000;

/** For each link, whether it brings the notice just now. @type {Set<() => boolean>} */
const links = new Set();

export function watchNotice() {
  setInterval(poll, POLL_MS);
  document.addEventListener("visibilitychange", poll);
  poll();
}

/**
 * Stops the polling for as long as a link lasts.
 * @param {AbortSignal} signal @param {() => boolean} [isUp] for a link that a network may block
 */
export function noticeFromLink(signal, isUp = () => true) {
  links.add(isUp);
  signal.addEventListener("abort", () => links.delete(isUp));
  return showNotice;
}

function hasLink() {
  return [...links].some((isUp) => isUp());
}

async function poll() {
  if (hasLink() || document.hidden) return;
  // `ask` would retry and show "Reconnecting…", but the player has asked for nothing.
  const notice = await fetch(`${SITE}/v1/notice`, { signal: AbortSignal.timeout(POLL_MS) })
    .then((response) => response.ok && response.json())
    .catch(() => null);
  if (notice && !hasLink()) showNotice(notice);
}
