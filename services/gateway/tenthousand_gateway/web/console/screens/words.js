// The list of forbidden words, and a way to try a name against it.

import { ask, card, count, facts, field, form, h, live, page, patch } from "../kit.js";
import { playerName, reasonInput, showMessage } from "../kit.js";

/** @typedef {import("../../types.js").schemas.Words} Words */
/** @typedef {import("../../types.js").schemas.NameCheck} NameCheck */

const AS_TYPED = { dir: "auto", autocomplete: "off", autocapitalize: "off", spellcheck: "false" };

/** What was typed and not saved. It is kept while the operator looks at another screen. @type {string | null} */
let draft = null;
addEventListener("session", () => (draft = null));

/** @param {AbortSignal} signal */
export function words(signal) {
  const list = h("textarea", { ...AS_TYPED, rows: 16 });
  const reason = reasonInput();
  const state = h("span", { class: "quiet", role: "status" });
  const discard = h("button", { type: "button", onclick: () => show(null) }, "Discard changes");
  const verdict = h("div", { role: "status" });
  /** @type {string[]} */
  let stored = [];

  /** @param {string | null} typed */
  function show(typed) {
    draft = typed === stored.join("\n") ? null : typed;
    const text = draft ?? stored.join("\n");
    if (list.value !== text) {
      list.value = text;
      patch(verdict);
    }
    discard.hidden = draft === null;
    state.textContent = draft === null ? `${count(stored.length, "word")} in force` : "Not saved";
  }
  list.addEventListener("input", () => {
    show(list.value);
    patch(verdict);
  });

  async function save() {
    const sent = list.value;
    const body = { words: sent.split("\n"), reason: reason.value.trim() || null };
    stored = /** @type {Words} */ (await ask("PUT", "operator/words", { body })).words;
    reason.value = "";
    show(list.value === sent ? null : list.value);
    showMessage("The list is saved.");
  }

  const editor = form(
    { submit: "Save", work: save, beside: [discard, state] },
    field("Words, one on each line", list),
    field("Reason (optional)", reason),
  );
  const side = h("div", { class: "stack" }, trial(list, verdict), help());
  // Saving an editor that had not loaded would empty the list.
  const cards = h("div", { class: "columns", hidden: true }, card("The list", editor), side);
  const loading = live(signal, {
    load: (signal) => ask("GET", "operator/words", { signal }),
    /** @param {Words} found */
    draw(found) {
      stored = found.words;
      show(draft);
      cards.hidden = false;
      return null;
    },
  });
  const about = "A new name with one of these is refused. Names that guests already have stay.";
  return page({ title: "Forbidden words", about }, h("div", {}, loading, cards));
}

/** @param {HTMLTextAreaElement} list @param {HTMLElement} verdict */
function trial(list, verdict) {
  const name = h("input", { ...AS_TYPED, required: true });
  async function work() {
    patch(verdict);
    const body = { name: name.value, words: list.value.split("\n") };
    /** @type {NameCheck} */
    const { forbidden_by } = await ask("POST", "operator/words/check", { body });
    const says = forbidden_by
      ? [" is forbidden by ", h("b", {}, playerName(forbidden_by))]
      : " is allowed.";
    const sentence = h("span", {}, playerName(body.name), says);
    patch(verdict, h("p", { class: `banner ${forbidden_by ? "bad" : "good"}` }, sentence));
  }
  const note = h("span", { class: "quiet" }, "Against the list as typed, saved or not");
  const fields = form({ submit: "Try", work, beside: note }, field("Name", name));
  return card("Try a name", fields, verdict);
}

function help() {
  return card(
    "How words match",
    facts(
      ["rat", "A whole word: Big Rat, BigRat and rat99, but not Pirate"],
      ["rat*", "The start of a word: also Ratface"],
      ["*rat", "The end of a word: also Muskrat"],
      ["*rat*", "Anywhere: also Pirate"],
    ),
    h(
      "p",
      { class: "quiet" },
      "Write each word plainly. Case, accents, look-alike letters, digits for letters, repeated ",
      "letters and gaps are seen through, so rat also forbids R4T, raaat and r.a.t.",
    ),
  );
}
