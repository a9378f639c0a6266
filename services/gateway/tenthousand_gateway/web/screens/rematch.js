// The foot of a result: ask for a rematch, or see how the rematch stands and go to it.

import { TableLink } from "../api/client.js";
import { isOver } from "../api/table-link.js";
import { cue } from "../device/feedback.js";
import { action } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { go } from "../ui/router.js";
import { SITE } from "../ui/site.js";
import { WaitLine } from "../ui/wait-line.js";

const BUTTON = { class: "primary", "data-key": "rematch" };

/** @param {import("../api/table-link.js").TableLink} link @param {AbortSignal} signal */
export function rematchFooter(link, signal) {
  const news = new WaitLine(() => draw());
  const button = h("div", { class: "stack" });
  const element = h("div", { class: "footer" }, news.element, button);
  /** @type {TableLink | undefined} */
  let next;

  const ask = async () => {
    await link.send({ type: "rematch" });
    go(`/table/${link.view.rematch}`);
  };
  const draw = () => {
    const { me, view } = link;
    element.hidden = !view.rematch && !me;
    if (!next) return fill(button, me && action("Rematch", ask, BUTTON));
    const label = isOver(next.view) ? "See" : me ? "Join" : "Watch";
    const open = async () => go(`/table/${view.rematch}`);
    fill(button, action(`${label} the rematch`, open, BUTTON));
    tell(news, next, me?.seat);
    if (isOver(next.view)) next.close();
  };
  /** @param {LogEvent[]} events */
  const update = (events) => {
    if (link.view.rematch && !next) {
      if (events.length && link.me) cue("turn", true);
      // This link has no token, so the others do not see the player as being at the rematch.
      const refused = () => news.say("");
      next = new TableLink(SITE, link.view.rematch, { update: draw, refused });
      signal.addEventListener("abort", () => next?.close());
    }
    draw();
  };
  return { element, update };
}

/** @param {WaitLine} news @param {TableLink} rematch @param {number | undefined} mySeat */
function tell(news, { view, clock }, mySeat) {
  const { phase, starts_by, waiting, seats, turn } = view;
  if (phase === "ended") return news.say("The rematch is over.");
  if (phase === "closed") return news.say("The rematch closed before it was finished.");
  if (phase !== "playing" && phase !== "paused") {
    if (!starts_by || waiting || clock.msUntil(starts_by) <= 0)
      return news.say("There is a rematch.");
    return news.count("A rematch starts in", clock, starts_by);
  }
  const me = seats.find(({ seat }) => seat === mySeat);
  let words = me && !me.ready ? "The rematch has begun without you." : "The rematch is under way.";
  if (me?.stand_in) words += " A bot has your seat until you join.";
  else if (me && turn?.seat === me.seat) words += " It is your turn.";
  news.say(words);
}
