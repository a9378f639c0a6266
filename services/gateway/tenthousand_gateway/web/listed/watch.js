// Watch: one listed game after another, for a screen that nobody touches. It never uses a guest.

import { stayAwake } from "../device/awake.js";
import { sharedSite } from "../device/sharing.js";
import { childController, fill, h } from "../ui/dom.js";
import { faces } from "../ui/scoring.js";
import { setTitle } from "../ui/shell.js";
import { SeatNames, points } from "../ui/words.js";
import { LiveGames } from "./live-games.js";
import { keepReading } from "./poll.js";
import { ShownGame } from "./shown-game.js";

const MAX_OTHERS = 3;

/** @type {Page} */
export async function watch(root, signal) {
  const site = await sharedSite().catch(() => null);
  if (signal.aborted) return;
  const heading = h("h1", { tabindex: -1 }, "Looking for a game…");
  const promise = h("p", {}, "The next public game will be shown here as it starts.");
  const idle = h("div", { class: "felt idle" }, faces([1, 5, 1]), heading, promise);
  const others = h("ul", { class: "others", "aria-label": "Other games" });
  const address = site && h("b", {}, `${site.replace(/^https?:\/\//, "")}/open`);
  const foot = h("div", { class: "hand" }, others, address && h("p", {}, "Play at ", address));
  const stage = h("div", { class: "stage" }, idle);
  /** @type {{game: ShownGame, controller: AbortController} | undefined} */
  let shown;

  const showOthers = () => {
    const views = games.views.filter(({ id }) => id !== shown?.game.id);
    fill(others, views.slice(0, MAX_OTHERS).map(leaders));
  };
  const games = new LiveGames(signal, showOthers);
  const moveOn = () => {
    if (shown) games.avoid(shown.game.id);
    shown?.controller.abort();
    shown = undefined;
    const id = games.best;
    if (!id) {
      fill(heading, "No game is on");
      showOthers();
      return fill(stage, idle);
    }
    const controller = childController(signal);
    shown = { game: new ShownGame(id, stage, controller.signal, moveOn), controller };
    showOthers();
  };

  root.append(h("div", { class: "play watch" }, stage, foot));
  setTitle("Watch");
  heading.focus();
  stayAwake(signal);
  // A stall is judged only after a read that worked, so the game stays on show through an outage.
  await keepReading(signal, async () => {
    await games.read();
    if (!shown) return moveOn();
    if (!shown.game.hasStalled) return;
    games.avoid(shown.game.id);
    if (games.best) moveOn(); // a stalled game is better than none
  })();
}

/** The two highest totals of a game. @param {View} view */
function leaders({ seats }) {
  const names = new SeatNames(seats, null);
  const lines = [...seats]
    .sort((a, b) => b.total - a.total)
    .slice(0, 2)
    .flatMap(({ seat, total }) => [names.line(seat, names.name(seat)), h("b", {}, points(total))]);
  return h("li", {}, lines);
}
