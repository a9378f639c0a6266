// Tell players about maintenance, close to new games, watch the running ones end, and reopen.

import { noticeInWords } from "../../ui/words.js";
import { ask, askReason, card, field, form, h, live, page, reasonInput } from "../kit.js";
import { showMessage, tile, tiles } from "../kit.js";

const POLL_MS = 2000;
const MAX_MESSAGE_LENGTH = 200;
const PATH = "operator/maintenance";

/** @typedef {import("../../types.js").schemas.MaintenanceState} State */

/** @param {AbortSignal} signal */
export function maintenance(signal) {
  const editor = noticeEditor();
  const state = live(signal, {
    everyMs: POLL_MS,
    load: (signal) => ask("GET", PATH, { signal }),
    draw(/** @type {State} */ state) {
      editor.follow(state);
      return progress(state);
    },
  });
  return page(
    { title: "Maintenance", about: "Tell players, close to new games, wait for the rest, reopen." },
    h("div", { class: "columns" }, card("Notice", editor.element), card("The site", state)),
  );
}

function noticeEditor() {
  const message = h("input", {
    required: true,
    maxlength: MAX_MESSAGE_LENGTH,
    placeholder: "We restart at 14:00 UTC.",
    autocomplete: "off",
    dir: "auto",
  });
  const closed = h("input", { type: "checkbox" });
  const reason = reasonInput();
  const words = h("p");
  const preview = h(
    "div",
    { class: "field" },
    h("span", {}, "Preview: every open page and terminal shows this within 10 seconds"),
    h("div", { class: "notice" }, words),
  );
  let published = { message: "", closed: false };

  const typed = () => ({ message: message.value.trim(), closed: closed.checked });
  const drawPreview = () => {
    words.textContent = noticeInWords(typed());
    preview.hidden = !typed().message;
  };
  const publish = async () => {
    await ask("PUT", PATH, { body: { ...typed(), reason: reason.value.trim() || null } });
    reason.value = "";
    showMessage("The notice is published.");
  };
  /** A field follows the published notice, unless this operator has changed it. @param {State} state */
  const follow = (state) => {
    const before = published;
    published = { message: state.message ?? "", closed: state.closed };
    if (published.message !== before.message && typed().message === before.message)
      message.value = published.message;
    if (closed.checked === before.closed) closed.checked = published.closed;
    drawPreview();
  };
  const element = form(
    { submit: "Publish", work: publish },
    field(`Message, of up to ${MAX_MESSAGE_LENGTH} characters`, message),
    field("Close to new games", closed),
    preview,
    field("Reason (optional)", reason),
  );
  element.addEventListener("input", drawPreview);
  drawPreview();
  return { element, follow };
}

/** @param {State} state */
function progress({ message, closed, live_tables }) {
  const isDrained = closed && live_tables === 0;
  const end = closed ? "Reopen" : "Remove the notice";
  return [
    tiles(
      tile("New games", closed ? "Closed" : "Open", { tone: closed ? "bad" : "good" }),
      tile("Games left", live_tables, {
        href: "#/tables",
        note: "Lobbies and paused games count too.",
        tone: closed && (isDrained ? "good" : "warn"),
      }),
    ),
    h("p", { role: "status" }, advice(closed, isDrained)),
    message !== null &&
      h("div", { class: "tools" }, h("button", { onclick: () => askToEnd(end) }, `${end}…`)),
  ];
}

/** @param {boolean} closed @param {boolean} isDrained */
function advice(closed, isDrained) {
  if (isDrained) return "Every game has ended. No player will be interrupted.";
  return closed
    ? "Running games go on. A game with no clock can last for days, so you may have to close its table."
    : "Closing refuses new tables, rematches and Find a game. Running games go on.";
}

/** @param {string} end */
function askToEnd(end) {
  askReason({
    title: `${end}?`,
    text: "The notice goes from every page, and new games can start.",
    submit: end,
    optional: true,
    work: (reason) => ask("DELETE", PATH, { query: { reason } }),
    done: "The site is open, with no notice.",
  });
}
