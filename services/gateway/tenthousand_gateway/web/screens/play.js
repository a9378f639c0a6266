// A game under way.

import { stayAwake } from "../device/awake.js";
import { clatter, cue } from "../device/feedback.js";
import { isStill, settings } from "../device/settings.js";
import { Director, TUMBLE_MS } from "../play/director.js";
import { listenForThrows } from "../play/gesture.js";
import { keyName, listenForKeys } from "../play/keys.js";
import { MoveButtons } from "../play/move-buttons.js";
import { MyTurn } from "../play/my-turn.js";
import { EMPTY_SCENE, evolve } from "../play/scene.js";
import { Stage } from "../play/stage.js";
import { callButton, takeBackButton } from "../play/stand-ins.js";
import { lineFor, momentOf } from "../play/story.js";
import { FROM_ACROSS } from "../play/tumble.js";
import { CountDown } from "../ui/count-down.js";
import { every, fill, h } from "../ui/dom.js";
import { setTitle } from "../ui/shell.js";
import { Cast, count } from "../ui/words.js";

const COUNTDOWN_S = 15;
const MOST_BEHIND_MS = 10_000;
const STORY_LINES = 16;

export class Play {
  #scene = EMPTY_SCENE;
  #stage = new Stage();
  #advice = h("p", { class: "advice", role: "status" });
  #offer = h("div", { class: "offer" });
  #story = h("div", { class: "story", role: "log", "aria-label": "The game so far" });
  #countDown = new CountDown({ fromS: COUNTDOWN_S, onAppear: () => this.#hurry() });
  /** Events that are shown but not yet in the story. @type {LogEvent[]} */
  #untold = [];
  /** Started once the scene is drawn. @type {(() => void) | null} */
  #effect = null;
  #held = false;
  #link;
  #turn;
  #buttons;
  #director;
  #over;

  /**
   * @param {HTMLElement} root @param {import("../api/table-link.js").TableLink} link
   * @param {AbortSignal} signal @param {() => void} over called once the last move has been shown
   */
  constructor(root, link, signal, over) {
    this.#link = link;
    this.#over = over;
    this.#director = new Director(
      {
        show: (event, holdMs) => this.#take(event, holdMs),
        paused: () => this.#draw(),
        isMine: (event) => this.#isMine(event),
        mostBehindMs: () => this.#mostBehindMs(),
      },
      signal,
    );
    this.#turn = new MyTurn(
      link,
      () => this.#director.caughtUp,
      () => this.#draw(),
    );
    this.#buttons = new MoveButtons(this.#turn);
    const { board, felt, top } = this.#stage;
    top.append(this.#countDown);
    const hand = h("div", { class: "hand" }, this.#advice, this.#buttons.element, this.#offer);
    root.replaceChildren(h("div", { class: "play" }, board, felt, hand, this.#story));
    this.#listen(signal);
    stayAwake(signal);
    this.update(link.events, true);
    this.#stage.heading.focus();
  }

  /** @param {LogEvent[]} events @param {boolean} catchingUp */
  update(events, catchingUp) {
    this.#turn.follow();
    this.#director.add(events, catchingUp);
  }

  get #cast() {
    return new Cast(this.#link.view.seats, this.#link.me?.seat ?? null);
  }

  /** @param {AbortSignal} signal */
  #listen(signal) {
    const turn = this.#turn;
    const { felt, tray } = this.#stage;
    tray.onChoose = (place) => turn.choose(place);
    listenForKeys((action) => {
      if (action === "roll" || action === "bank" || action === "hint") turn[action]();
      else turn.choose(Number(action) - 1);
    }, signal);
    listenForThrows(
      [felt, this.#buttons.roll],
      {
        canHold: (target) =>
          !target.closest(".die") && !turn.sending && turn.appraisal?.noRoll === null,
        needsShaking: (target) => felt.contains(target) && turn.chosen.length > 0,
        shake: (pull) => {
          this.#held = pull !== null;
          tray.shake(pull);
        },
        release: (fling) => turn.roll(fling),
      },
      signal,
    );
    felt.addEventListener("click", () => turn.open?.dice.length === 0 && turn.roll());
    addEventListener("settings", () => this.#draw(), { signal });
    every(1000, signal, () => this.#drawHand());
  }

  /** @param {LogEvent} event @param {number} holdMs */
  #take(event, holdMs) {
    const before = this.#scene;
    this.#scene = evolve(before, event, this.#isMine(event) ? this.#turn.lastSent : []);
    this.#untold.push(event);
    if (this.#scene === before) return;
    const mine = this.#isMine(event);
    const moment = momentOf(event, this.#cast);
    this.#effect = null;
    if (event.type === "turn_started" && mine) this.#effect = () => cue("turn", true);
    else if (holdMs && moment) this.#effect = () => cue(moment.kind, mine || !("seat" in event));
    else if (holdMs && event.type === "rolled") {
      const ms = Math.min(TUMBLE_MS, holdMs);
      this.#effect = () => {
        clatter(event.dice.length * 2, ms / 1000, mine);
        if (!isStill()) this.#stage.tray.throw(mine ? this.#turn.fling : FROM_ACROSS, ms);
      };
    }
  }

  #draw() {
    const { view, clock } = this.#link;
    const { caughtUp } = this.#director;
    if (caughtUp && (view.phase === "ended" || view.phase === "closed")) return this.#over();
    const { appraisal, chosen, hinted, sending } = this.#turn;
    const focused = document.activeElement;
    const { keys } = settings();
    const layout = appraisal && {
      chosen,
      hinted,
      strays: appraisal.strays,
      strayLabel: view.rules.stray_dice === "return" ? "goes back" : "no score",
      keys: [1, 2, 3, 4, 5, 6].map((place) => keyName(keys[place])),
    };
    const live = { notes: this.#notes(), layout: layout ?? {}, worth: appraisal?.worth };
    this.#stage.show(this.#scene, this.#cast, view.rules, live);
    if (!this.#held) this.#stage.tray.shake(sending === "roll" ? { x: 0, y: 0 } : null);
    this.#buttons.show(view.rules);
    const timed = view.phase === "playing" && view.turn?.seat === this.#scene.seat;
    this.#countDown.until(clock, timed ? view.turn?.deadline : null);
    this.#drawHand();
    this.#keepFocus(focused);
    setTitle(this.#stage.heading.textContent ?? "");
    this.#tell(this.#untold.splice(0).flatMap((event) => lineFor(event, this.#cast) ?? []));
    this.#effect?.();
    this.#effect = null;
  }

  /** A die or a button that goes must not take a screen reader's place with it. @param {Element | null} was */
  #keepFocus(was) {
    if (was?.isConnected && !was.closest("[hidden], [inert]")) return;
    const { tray, heading } = this.#stage;
    const next = tray.inert ? this.#buttons.roll : tray.querySelector("button");
    (this.#buttons.element.hidden ? heading : next)?.focus();
  }

  /** It changes with time too. */
  #drawHand() {
    const { me, view, connected } = this.#link;
    const { open, appraisal, sending, remark } = this.#turn;
    const held = sending && !connected && "Your move will be sent when the connection is back.";
    fill(this.#advice, held || (open && remark) || appraisal?.advice || this.#waitingFor());
    const playing = view.phase === "playing";
    const offer =
      playing && (me?.stand_in ? takeBackButton(this.#link) : callButton(this.#link, this.#cast));
    if (!this.#offer.querySelector("[aria-busy]")) fill(this.#offer, offer);
    this.#buttons.element.hidden = !me || Boolean(offer);
  }

  #waitingFor() {
    const { me, view, clock, events } = this.#link;
    const paused =
      view.phase === "paused" && events.findLast((each) => each.type === "table_paused");
    if (paused) return `The game is paused, and so is the clock: ${paused.reason}`;
    if (view.waiting && view.closes_at) {
      const minutes = Math.max(1, Math.ceil(clock.msUntil(view.closes_at) / 60_000));
      return `Everyone is away. The game closes within ${count(minutes, "minute")} unless someone returns.`;
    }
    if (me?.stand_in) return "A bot is playing for you.";
    return me ? "" : "You are watching.";
  }

  #notes() {
    const { view, present } = this.#link;
    /** @type {Record<number, string>} */
    const notes = {};
    for (const { seat, guest, stand_in } of view.seats) {
      if (stand_in) notes[seat] = view.waiting ? "away" : "bot plays";
      else if (guest && present && !present.includes(seat)) notes[seat] = "away";
    }
    return notes;
  }

  /** @param {string[]} lines */
  #tell(lines) {
    this.#story.append(...lines.slice(-STORY_LINES).map((line) => h("p", {}, line)));
    while (this.#story.childElementCount > STORY_LINES) this.#story.firstChild?.remove();
  }

  #hurry() {
    if (!this.#turn.open) return;
    cue("hurry", true);
    this.#tell([`You have ${this.#countDown.textContent} left.`]);
  }

  /** @param {LogEvent} event */
  #isMine(event) {
    const { me } = this.#link;
    return "seat" in event && event.seat === me?.seat && !me.stand_in;
  }

  #mostBehindMs() {
    const { me, view } = this.#link;
    const myClockRuns = view.turn?.deadline && view.turn.seat === me?.seat;
    return myClockRuns ? Math.min(MOST_BEHIND_MS, view.rules.turn_seconds * 250) : MOST_BEHIND_MS;
  }
}
