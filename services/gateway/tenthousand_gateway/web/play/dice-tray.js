import { h } from "../ui/dom.js";
import { tumble } from "./tumble.js";

/**
 * @typedef {object} Layout
 * @property {Dice} dice If it is empty, six unthrown dice are shown.
 * @property {number} thrownAt
 * @property {number[]} chosen
 * @property {number[]} strays
 * @property {string} strayLabel
 * @property {number[]} hinted
 * @property {string[]} keys The key of each place, where the player can choose.
 */

/** Six cubes, which are buttons while the player can choose among them. */
export class DiceTray extends HTMLElement {
  /** @type {(place: number) => void} */
  onChoose = () => {};

  #dice = [0, 1, 2, 3, 4, 5].map((place) => {
    const sides = [1, 2, 3, 4, 5, 6].map((face) => h("span", { class: "face", "data-face": face }));
    const cube = h("span", { class: "cube" }, h("i"), h("i"), h("i"), sides);
    const body = h("span", { class: "body" }, cube);
    const tag = h("span", { class: "tag" });
    const name = h("span", { class: "unseen" });
    const key = h("kbd", { "aria-hidden": "true" });
    const button = h(
      "button",
      { class: "die", onclick: () => this.onChoose(place) },
      body,
      name,
      tag,
      key,
    );
    return { button, body, cube, sides, name, tag, key };
  });

  connectedCallback() {
    this.setAttribute("role", "group");
    this.setAttribute("aria-label", "Dice");
    this.replaceChildren(...this.#dice.map((die) => die.button));
  }

  /** @param {Layout} layout */
  lay({ dice, thrownAt, chosen, strays, strayLabel, hinted, keys }) {
    this.inert = !dice.length;
    this.dataset.count = String(dice.length);
    this.#dice.forEach(({ button, sides, name, tag, key }, place) => {
      const [isStray, isChosen, isHinted] = [strays, chosen, hinted].map((list) =>
        list.includes(place),
      );
      const label = isStray ? strayLabel : isChosen ? "keep" : isHinted ? "hint" : "";
      button.hidden = dice.length > 0 && place >= dice.length;
      button.dataset.face = String(dice[place] ?? place + 1);
      sides.forEach((side, at) => side.classList.toggle("top", at + 1 === dice[place]));
      button.dataset.mark = isStray ? "stray" : label;
      button.classList.toggle("hinted", isHinted);
      button.style.setProperty("--askew", `${((thrownAt * 7 + place * 11) % 17) - 8}deg`);
      name.textContent = `Die ${place + 1} shows ${button.dataset.face}. `;
      button.setAttribute("aria-pressed", String(isChosen));
      button.setAttribute("aria-disabled", String(!keys.length));
      tag.textContent = isHinted && label === "keep" ? "★ keep" : label;
      key.textContent = keys[place] ?? "";
    });
  }

  /** @param {import("./tumble.js").Fling} fling @param {number} ms */
  throw(fling, ms) {
    for (const { button, body, cube } of this.#dice)
      if (!button.hidden) tumble(body, cube, fling, ms);
  }

  /** Rattles the dice that are not being kept, or with null puts them down. @param {{x: number, y: number} | null} pull */
  shake(pull) {
    this.toggleAttribute("data-shaking", pull !== null);
    this.style.setProperty("--pull", pull ? `${pull.x}px ${pull.y}px` : "0 0");
  }
}

customElements.define("dice-tray", DiceTray);
