import { ask } from "../api/http.js";
import { h } from "../ui/dom.js";
import { show } from "../ui/router.js";
import { scoringList } from "../ui/scoring.js";
import { count, percent, points } from "../ui/words.js";

/** Of all throws of one die, two dice and so on, how many have nothing to keep. */
const FARKLES = [4, 16, 60, 204, 600, 1080];

const TURN = [
  "Throw six dice and keep at least one that scores. Then bank what you have, or throw the dice that are left for more.",
  "A throw with nothing to keep is a farkle. You lose what was at stake in that turn, but never what you have banked.",
  "Once all six dice have scored you have hot dice, and may throw all six again with your points still at stake.",
];

const TIPS = [
  "You need not keep everything that scores. Leaving a lone 5 gives you one more die to throw.",
  "Six dice almost always score, so hot dice are nearly always worth throwing again.",
  "With one or two dice left, bank unless you have very little at stake.",
  "Take more risks when you are far behind, and fewer when you lead.",
  "In the final round, a bank that leaves you behind is no better than a farkle. Keep rolling.",
];

const QUESTIONS = [
  [
    "Why can’t I bank?",
    "Your first bank has to reach the table’s opening score in a single turn, and some tables ask for a minimum every time. The Bank button shows how much is missing.",
  ],
  [
    "Can I add to a set from an earlier throw?",
    "No. Dice only combine within one throw. If you kept three 4s, another 4 in the next throw scores nothing.",
  ],
  [
    "What if I choose a die that does not score?",
    "In Classic it goes back with the dice you throw next. In Solo the game asks you to put it back first.",
  ],
  [
    "Does shaking change the dice?",
    "No, only how they tumble. Every throw was fixed before the game began, by a secret seed mixed with a random number from each player’s device.",
  ],
  [
    "Do the bots cheat?",
    "They see what you see, and get the dice that you would get in their seat. After a game, Check the dice works out every throw again on your own device.",
  ],
  [
    "What if my phone locks or I lose signal?",
    "Come back to the page and you are in the same seat with the same dice. If you miss two turns in a row, a bot plays for you until you return. If nobody else is there, the game waits 5 minutes for you and then closes. A game with no clock keeps for 30 days.",
  ],
  ["What happens in a tie?", "Everyone with the highest total shares the win."],
];

/** @type {Page} */
export async function rules(root, signal) {
  /** @type {Presets} */
  const { presets } = await ask("GET", "presets", { signal });
  const [classic, solo] = [presets.classic.rules, presets.solo.rules];
  /** @param {string} title @param {import("../ui/dom.js").Child[]} children */
  const card = (title, ...children) =>
    h("section", { class: "card stack" }, h("h2", {}, title), ...children);
  const odds = FARKLES.map((farkles, at) => {
    const chance = farkles / 6 ** (at + 1);
    const bar = h("progress", { value: chance, "aria-hidden": "true" });
    return h(
      "li",
      {},
      h("span", {}, count(at + 1, "die", "dice")),
      bar,
      h("b", {}, percent(chance)),
    );
  });
  show(
    root,
    "Rules, odds and tips",
    card(
      "A turn",
      TURN.map((text) => h("p", {}, text)),
    ),
    card(
      "Scoring",
      scoringList(classic),
      h(
        "p",
        { class: "quiet" },
        `So three 4s are 400, four are 800 and five are 1,600. In Solo, three pairs are ${points(solo.three_pairs)}. A host can change the house rules.`,
      ),
    ),
    card(
      "Winning",
      h(
        "p",
        {},
        `To get on the board, your first bank needs ${points(classic.opening)} in Classic and ${points(solo.opening)} in Solo.`,
      ),
      h(
        "p",
        {},
        `The first bank that reaches ${points(classic.target)} starts the final round. Everyone else gets one more turn, and the highest total wins.`,
      ),
    ),
    card("The chance of a farkle", h("ul", { class: "odds" }, odds.reverse())),
    card(
      "Tips",
      h(
        "ul",
        { class: "tips" },
        TIPS.map((tip) => h("li", {}, tip)),
      ),
    ),
    card(
      "Common questions",
      h(
        "div",
        {},
        QUESTIONS.map(([question, answer]) =>
          h("details", {}, h("summary", {}, question), h("p", {}, answer)),
        ),
      ),
    ),
    h("a", { class: "button primary", href: "/bots" }, "Try it against a bot"),
  );
}
