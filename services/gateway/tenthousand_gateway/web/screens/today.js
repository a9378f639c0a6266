import { askAsGuest, askIfGuest } from "../api/guest.js";
import { ask } from "../api/http.js";
import { pace } from "../device/settings.js";
import { action } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { go, redraw, show } from "../ui/router.js";
import { dayInWords } from "../ui/words.js";
import { dayCards } from "./day-cards.js";

/** @type {Page} */
export async function today(root, signal) {
  /** @type {[Day, DailyHistory | null]} */
  const [day, played] = await Promise.all([
    ask("GET", "daily", { signal }),
    askIfGuest("guests/me/daily", signal),
  ]);
  const mine = played?.days.find((each) => each.day === day.day);
  /** @param {string} path */
  const open = async (path) => {
    const body = { bot_pace_ms: pace().botMs };
    go(`/table/${(await askAsGuest("POST", path, { body, signal })).id}`);
  };
  const practise = () => open(`daily/${day.practice_day}/practice`);
  const label = !mine ? "Play today’s game" : mine.phase === "ended" ? "See your game" : "Carry on";
  show(
    root,
    "Today’s game",
    h(
      "p",
      { class: "lead" },
      `${dayInWords(day.day)}. You against three Medium bots, with the same dice as everyone else. You get one try.`,
    ),
    action(label, () => open("daily/table"), { class: "primary" }),
    await dayCards(day.day, signal, redraw),
    day.practice_day &&
      action(`Practise on the dice of ${dayInWords(day.practice_day)}`, practise, {
        class: "plain",
      }),
  );
}
