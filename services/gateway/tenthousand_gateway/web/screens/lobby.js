import { ask } from "../api/http.js";
import { leave } from "../play/stand-ins.js";
import { action, nameField, reporting } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { show } from "../ui/router.js";
import { rulesInFull } from "../ui/scoring.js";
import { capital, Cast, count } from "../ui/words.js";
import { ruleControls } from "./house-rules.js";
import { invitation } from "./invitation.js";

/** @typedef {import("../api/table-link.js").TableLink} TableLink */

/** @param {HTMLElement} root @param {TableLink} link @param {AbortSignal} signal */
export function lobby(root, link, signal) {
  const { code, preset } = link.view;
  const seats = h("ul", { class: "list seats" });
  const headcount = h("span", { class: "quiet", role: "status" });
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
      headcount,
      mostSeats ? `${view.seats.length} of ${mostSeats} seats` : count(view.seats.length, "seat"),
    );
    addBot.hidden = !isHost || view.seats.length >= mostSeats;
    name.hidden = leaveButton.hidden = !me;
    rules.show(isHost);
    fill(footer, nextStep(link, isHost));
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
    h("div", { class: "row" }, h("h2", {}, "Players"), headcount),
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
  reporting(offerBots());
  return { update };
}

/** @param {TableLink} link @param {Seat} seat @param {boolean} isHost */
function seatRow(link, { seat, guest }, isHost) {
  const { me, view, present } = link;
  const cast = new Cast(view.seats, me?.seat ?? null);
  const away = guest && present && !present.includes(seat);
  const remove = () => link.send({ type: "remove_seat", seat });
  const attributes = {
    class: "round",
    "aria-label": `Remove ${cast.name(seat)}`,
    "data-key": `remove-${seat}`,
  };
  return h(
    "li",
    {},
    h("span", { class: "grow" }, cast.label(seat)),
    h(
      "small",
      { class: "quiet" },
      [seat === view.host && "host", away && "away"].filter(Boolean).join(", "),
    ),
    isHost && seat !== me?.seat && action(icon("close"), remove, attributes),
  );
}

/** @param {TableLink} link @param {boolean} isHost */
function nextStep(link, isHost) {
  const { me, view } = link;
  if (!me) {
    const sit =
      view.code && h("a", { class: "button primary", href: `/join/${view.code}` }, "Take a seat");
    return [h("p", { class: "quiet", role: "status" }, "You have no seat at this table."), sit];
  }
  if (!isHost) {
    const host = new Cast(view.seats, null).name(view.host ?? -1);
    return h("p", { role: "status" }, `Waiting for ${host} to start the game.`);
  }
  const alone = view.seats.length < 2;
  const attributes = { class: "primary", "data-key": "start", "aria-disabled": String(alone) };
  return [
    alone && h("p", { class: "quiet" }, "Invite someone, or add a bot."),
    action("Start the game", () => link.send({ type: "start" }), attributes),
  ];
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
    await reporting(this.#link.send({ type: "set_rules", rules }));
    this.#unanswered--;
    this.show(this.#link.me?.seat === this.#link.view.host);
  }
}
