// How to play, with this table's own numbers. Its button sends `ready`.

import { action } from "../ui/controls.js";
import { CountDown } from "../ui/count-down.js";
import { fill, h } from "../ui/dom.js";
import { show } from "../ui/router.js";
import { bankingInWords, endingInWords, scoringList, sentences } from "../ui/scoring.js";
import { SeatNames, listed } from "../ui/words.js";
import { takeBackButton } from "../play/stand-ins.js";

/**
 * @param {HTMLElement} root @param {import("../api/table-link.js").TableLink} link
 * @param {import("../proof/seen-log.js").SeenLogRecorder} recorder
 */
export function briefing(root, link, recorder) {
  const { rules } = link.view;
  const sendReady = async () => {
    if (link.me) await link.send({ type: "ready", entropy: recorder.entropyFor(link.me.seat) });
  };
  const ready = action("Got it, let’s play", sendReady, { class: "primary" });
  const standIn = takeBackButton(link);
  const status = h("span", { role: "status" });
  const countDown = new CountDown();
  const starts = h("span", {}, " Starts in ", countDown);
  const risk =
    "If a roll has nothing to keep, that is a farkle and the turn’s points are gone. Score with all six and you roll six again.";
  const steps = h(
    "ol",
    { class: "steps" },
    h("li", {}, h("h2", {}, "Roll, then tap dice that score"), scoringList(rules)),
    h(
      "li",
      {},
      h("h2", {}, "Bank, or roll the rest"),
      h("p", {}, sentences(risk, bankingInWords(rules))),
    ),
    h("li", {}, h("h2", {}, "Race to the finish"), h("p", {}, endingInWords(rules))),
  );
  show(
    root,
    "How to play",
    steps,
    h("div", { class: "footer" }, h("p", { class: "quiet" }, status, starts), ready, standIn),
  );

  const update = () => {
    const { me, view, clock } = link;
    const names = new SeatNames(view.seats, me?.seat ?? null);
    const reading = view.seats.filter((seat) => seat.guest && !seat.ready && !seat.stand_in);
    standIn.hidden = !me?.stand_in;
    const hadFocus = document.activeElement === ready;
    ready.hidden = !me || me.ready || me.stand_in;
    if (hadFocus && ready.hidden) root.querySelector("h1")?.focus({ preventScroll: true });
    starts.hidden = !view.starts_by;
    countDown.until(clock, view.starts_by);
    const waiting = ready.hidden && reading.length > 0;
    fill(status, waiting && `Waiting for ${listed(reading.map((seat) => names.name(seat.seat)))}.`);
  };
  update();
  ready.focus({ preventScroll: true });
  return { update };
}
