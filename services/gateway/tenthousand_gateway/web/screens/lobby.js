import { guest as myGuest } from "../api/guest.js";
import { ask } from "../api/http.js";
import { leave } from "../play/stand-ins.js";
import { action, nameField, showingErrors } from "../ui/controls.js";
import { confirmed } from "../ui/dialog.js";
import { fill, h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { show } from "../ui/router.js";
import { rulesInFull, rulesInShort } from "../ui/scoring.js";
import { capital, SeatNames, count } from "../ui/words.js";
import { ruleControls } from "./house-rules.js";
import { invitation } from "./invitation.js";

/** @typedef {import("../api/table-link.js").TableLink} TableLink */

/** @param {HTMLElement} root @param {TableLink} link @param {AbortSignal} signal */
export function lobby(root, link, signal) {
  const { code, preset } = link.view;
  const seats = h("ul", { class: "list seats" });
  const seatCount = h("span", { class: "quiet", role: "status" });
  const addBot = h("div", { class: "row", hidden: true });
  const name = nameField();
  const rules = new RulesCard(link);
  const footer = h("div", { class: "footer" });
  const leaveButton = action("Leave the table", () => leave(link), { class: "plain" });
  let mostSeats = 0;

  const update = () => {
    const { me, view } = link;
    const isHost = me?.seat === view.host;
    fill(
      seats,
      view.seats.map((seat) => seatRow(link, seat, isHost)),
    );
    fill(
      seatCount,
      mostSeats ? `${view.seats.length} of ${mostSeats} seats` : count(view.seats.length, "seat"),
    );
    addBot.hidden = !isHost || view.seats.length >= mostSeats;
    name.hidden = leaveButton.hidden = !me;
    rules.show(isHost);
    fill(footer, nextStep(link, isHost, view.seats.length === mostSeats, rules.element));
  };
  const offerBots = async () => {
    /** @type {Presets} */
    const known = await ask("GET", "presets", { signal });
    const options = known.bots.map((bot) =>
      h("option", { value: bot, selected: bot === "medium" }, capital(bot)),
    );
    const level = h("select", { "aria-label": "The bot’s level" }, options);
    addBot.append(
      level,
      action("Add a bot", () => link.send({ type: "add_bot", bot: level.value })),
    );
    mostSeats = known.presets[preset].most_seats;
    update();
  };

  const players = h(
    "section",
    { class: "card stack" },
    h("div", { class: "row" }, h("h2", {}, "Players"), seatCount),
    seats,
    addBot,
    name,
  );
  const columns = h(
    "div",
    { class: "columns" },
    h("div", { class: "stack" }, code && invitation(code), players),
    h("div", { class: "stack" }, rules.element, leaveButton),
  );
  show(root, "Gather round", columns, footer);
  update();
  showingErrors(offerBots());
  return { update };
}

/** @param {TableLink} link @param {Seat} seat @param {boolean} isHost */
function seatRow(link, { seat, guest }, isHost) {
  const { me, view, present } = link;
  const names = new SeatNames(view.seats, me?.seat ?? null);
  const away = guest && present && !present.includes(seat);
  const remove = async () => {
    const question = `Remove ${names.name(seat)}?`;
    if (guest && !(await confirmed(question, "They can still watch.", "Remove", "Keep"))) return;
    const stillTheirs = link.view.seats.some((each) => each.seat === seat && each.guest === guest);
    if (stillTheirs) await link.send({ type: "remove_seat", seat });
  };
  const attributes = {
    class: "round",
    "aria-label": `Remove ${names.name(seat)}`,
    "data-key": `remove-${seat}-${guest}`,
  };
  return h(
    "li",
    {},
    h("span", { class: "grow" }, names.label(seat)),
    h(
      "small",
      { class: "quiet" },
      [seat === view.host && "host", away && "away"].filter(Boolean).join(", "),
    ),
    isHost && seat !== me?.seat && action(icon("close"), remove, attributes),
  );
}

/** @param {TableLink} link @param {boolean} isHost @param {boolean} isFull @param {HTMLElement} rulesCard */
function nextStep(link, isHost, isFull, rulesCard) {
  const { me, view } = link;
  if (!me) {
    const sit =
      view.code &&
      !isFull &&
      h("a", { class: "button primary", href: `/join/${view.code}` }, "Take a seat");
    const why = wasRemoved(link) ? "The host removed you." : isFull ? "The table is full." : "";
    return [h("p", { role: "status" }, `${why} You are watching.`.trim()), sit];
  }
  if (!isHost) {
    const host = new SeatNames(view.seats, null).name(view.host ?? -1);
    return h("p", { role: "status" }, `Waiting for ${host} to start the game.`);
  }
  const alone = view.seats.length < 2;
  const attributes = { class: "primary", "data-key": "start", "aria-disabled": String(alone) };
  return [
    alone
      ? h("p", { class: "quiet" }, "Invite someone, or add a bot.")
      : h(
          "button",
          { class: "plain gist", onclick: () => rulesCard.scrollIntoView() },
          rulesInShort(view.rules),
        ),
    action("Start the game", () => link.send({ type: "start" }), attributes),
  ];
}

/** @param {TableLink} link */
function wasRemoved({ events }) {
  const sat = events.findLast((each) => each.type === "seat_taken" && each.guest === myGuest()?.id);
  if (sat?.type !== "seat_taken") return false;
  const left = events
    .slice(sat.seq)
    .find((each) => each.type === "seat_left" && each.seat === sat.seat);
  return left?.type === "seat_left" && left.reason === "removed";
}

/** Controls for the host, and words for the others. */
class RulesCard {
  element = h("section", { class: "card stack" });
  /** The rules that the controls show, or "" while there are no controls. */
  #controlled = "";
  #unanswered = 0;
  #link;

  /** @param {TableLink} link */
  constructor(link) {
    this.#link = link;
  }

  /** @param {boolean} isHost */
  show(isHost) {
    const { rules } = this.#link.view;
    if (!isHost) {
      this.#controlled = "";
      fill(this.element, h("h2", {}, "Rules"), rulesInFull(rules));
    } else if (!this.#unanswered && this.#controlled !== JSON.stringify(rules)) {
      this.#controlled = JSON.stringify(rules);
      const { plain, rest } = ruleControls(rules, (wanted) => this.#send(wanted));
      const open = this.element.querySelector("details")?.open;
      const more = h("details", { open }, h("summary", {}, "More house rules"), rest);
      this.element.replaceChildren(h("h2", {}, "Rules"), ...plain, more);
    }
  }

  /** @param {Rules} rules */
  async #send(rules) {
    this.#controlled = JSON.stringify(rules);
    this.#unanswered++;
    await showingErrors(this.#link.send({ type: "set_rules", rules }));
    this.#unanswered--;
    this.show(this.#link.me?.seat === this.#link.view.host);
  }
}
