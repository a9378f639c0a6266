// Find a game. The server seats only those who keep asking, so a hidden page does not ask.

import { Problem, ServerClock } from "../api/client.js";
import { askAsGuest, guest } from "../api/guest.js";
import { action, nameForm } from "../ui/controls.js";
import { childController, fill, h } from "../ui/dom.js";
import { go, redraw, show } from "../ui/router.js";
import { faces } from "../ui/scoring.js";
import { SITE } from "../ui/site.js";
import { WaitLine } from "../ui/wait-line.js";
import { count } from "../ui/words.js";

const ASK_EVERY_MS = 1000;

/** @type {Page} */
export async function find(root, signal) {
  const clock = new ServerClock();
  const status = h("p", { role: "status" }, "Joining the queue…");
  const starts = new WaitLine();
  const dice = h("div", { class: "searching", "aria-hidden": "true" }, faces([1, 5, 3, 6]));
  /** @type {Promise<Ticket | null>} */
  let asking = Promise.resolve(null);
  let visible = childController(signal);
  let settled = false;

  /**
   * Cancels after the request in flight, which would otherwise take a new ticket.
   * @returns {Promise<Ticket>}
   */
  const giveUp = async () => {
    settled = true;
    await asking.catch(() => {});
    return guest() ? askAsGuest("DELETE", "matchmaking") : { status: "none", table: null };
  };
  /** @param {Ticket} ticket */
  const leaveFor = ({ table }) => {
    settled = true;
    if (!signal.aborted) go(table ? `/table/${table}` : "/", { replace: true });
  };
  /** @param {Required<Ticket>} ticket */
  const showQueue = ({ now, starts_by, waiting }) => {
    clock.hear(now);
    const others = count(waiting - 1, "other player is", "other players are");
    fill(status, waiting > 1 ? `${others} waiting too.` : "Looking for other players…");
    const words = waiting > 1 ? "The game starts within" : "If nobody comes, two bots join you in";
    if (starts_by > now) starts.count(words, clock, starts_by);
    else starts.say("Checking who is still here. The game starts in a few seconds.");
  };
  const onVisibilityChange = () => {
    visible.abort();
    visible = childController(signal);
    if (document.hidden) cancelAsThePageGoes();
  };
  document.addEventListener("visibilitychange", onVisibilityChange, { signal });
  signal.addEventListener("abort", () => settled || giveUp().catch(() => {}));
  const keepOpen = h("p", { class: "quiet" }, "Stay on this page to keep your place.");
  show(
    root,
    "Finding a game",
    h("div", { class: "card stack centred" }, dice, status, starts.element, keepOpen),
    action("Cancel", async () => leaveFor(await giveUp())),
  );

  try {
    while (!settled) {
      const ticket = document.hidden ? null : await (asking = takeTicket(visible.signal));
      if (ticket?.status === "matched") return leaveFor(ticket);
      if (ticket?.status === "waiting") showQueue(/** @type {Required<Ticket>} */ (ticket));
      await new Promise((resolve) => setTimeout(resolve, ASK_EVERY_MS));
    }
  } catch (error) {
    if (!(error instanceof Problem && error.code === "name_refused")) throw error;
    settled = true;
    show(root, "Choose another name", nameForm(error.message, redraw));
  }
}

/**
 * Null if the request was stopped, or during an outage, which the ticket survives.
 * @param {AbortSignal} signal @returns {Promise<Ticket | null>}
 */
async function takeTicket(signal) {
  try {
    return await askAsGuest("POST", "matchmaking", { signal });
  } catch (error) {
    if (signal.aborted || (error instanceof Problem && error.code === "unavailable")) return null;
    throw error;
  }
}

/** `keepalive` lets the request outlive a closed tab. If it is lost, the ticket goes quiet. */
function cancelAsThePageGoes() {
  const token = guest()?.token;
  if (!token) return;
  const headers = { Authorization: `Bearer ${token}` };
  fetch(`${SITE}/v1/matchmaking`, { method: "DELETE", headers, keepalive: true }).catch(() => {});
}
