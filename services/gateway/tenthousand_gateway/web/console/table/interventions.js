import { ask, askReason, capital, h } from "../kit.js";
import { isLive } from "./words.js";

const TEXTS = {
  pause: ["Nobody can move, and the turn clock stops, until the game is resumed.", "Paused."],
  resume: ["The game goes on from where it was paused.", "Resumed."],
  close: ["The table ends with no winner. This cannot be undone.", "Closed."],
};

/** A button for each change that the table's phase allows. @param {View} view */
export function interventions(view) {
  return [
    view.phase === "playing" && offer(view.id, "pause"),
    view.phase === "paused" && offer(view.id, "resume"),
    isLive(view) && offer(view.id, "close"),
  ];
}

/** @param {string} table @param {keyof typeof TEXTS} action */
function offer(table, action) {
  const [effect, done] = TEXTS[action];
  const danger = action === "close";
  const onclick = () =>
    askReason({
      title: `${capital(action)} this table`,
      text: `${effect} The players see your reason, and it stays in the table’s log.`,
      submit: `${capital(action)} table`,
      work: (reason) => ask("POST", `operator/tables/${table}/${action}`, { body: { reason } }),
      done,
      danger,
    });
  const attributes = { class: danger && "danger", "data-row": action, onclick };
  return h("button", attributes, `${capital(action)}…`);
}
