import { askAsGuest } from "../api/guest.js";
import { ServerClock } from "../api/client.js";
import { action } from "../ui/controls.js";
import { CountDown } from "../ui/count-down.js";
import { fill, h } from "../ui/dom.js";
import { go, show } from "../ui/router.js";
import { faces } from "../ui/scoring.js";
import { count } from "../ui/words.js";

const ASK_EVERY_MS = 1000;

/** @type {Page} */
export async function find(root, signal) {
  const clock = new ServerClock();
  const countDown = new CountDown();
  const status = h("p", { role: "status" }, "Joining the queue…");
  const starts = h(
    "p",
    { class: "quiet", hidden: true },
    "Starts within ",
    countDown,
    ". If nobody comes, two bots sit in.",
  );
  const dice = h("div", { class: "searching", "aria-hidden": "true" }, faces([1, 5, 3, 6]));
  /** @type {Promise<Ticket>} */
  let asking;
  let settled = false;

  /**
   * Cancels after the request in flight, which would otherwise take a new ticket.
   * @returns {Promise<Ticket>}
   */
  const giveUp = async () => {
    settled = true;
    await asking.catch(() => {});
    return askAsGuest("DELETE", "matchmaking");
  };
  /** @param {Ticket} ticket */
  const leaveFor = ({ table }) => {
    settled = true;
    if (!signal.aborted) go(table ? `/table/${table}` : "/", { replace: true });
  };
  signal.addEventListener("abort", () => settled || giveUp().catch(() => {}));
  const cancel = action("Cancel", async () => leaveFor(await giveUp()));
  show(
    root,
    "Finding a game",
    h("div", { class: "card stack centred" }, dice, status, starts),
    cancel,
  );

  while (!settled) {
    const ticket = await (asking = askAsGuest("POST", "matchmaking", { signal }));
    if (ticket.status === "matched") return leaveFor(ticket);
    if (ticket.status === "waiting") {
      clock.hear(ticket.now);
      countDown.until(clock, ticket.starts_by);
      starts.hidden = false;
      const others = ticket.waiting - 1;
      fill(
        status,
        others
          ? `${count(others, "other player is", "other players are")} waiting too.`
          : "Looking for other players…",
      );
    }
    await new Promise((resolve) => setTimeout(resolve, ASK_EVERY_MS));
  }
}
