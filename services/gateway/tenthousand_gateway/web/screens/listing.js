// Whether a table is in the public list: the host's choice, and what the others are told.

import { segments, showingErrors } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";

/** @typedef {View["listing"]} Listing */

/** @type {[Listing, string][]} */
const CHOICES = [
  ["none", "Private"],
  ["watch", "Anyone can watch"],
  ["open", "Anyone can join"],
];

/** @type {Record<Listing, string>} */
export const LISTING_IN_WORDS = {
  none: "This table is private. Only people with its code or link can find it.",
  watch: "Anyone can find this game and watch it once it starts, so the names here are public.",
  open: "Anyone can find this table, join it or watch, so the names here are public.",
};

/** Nothing for a private table. @param {View} view */
export function publicNote({ listing }) {
  return listing !== "none" && h("p", {}, LISTING_IN_WORDS[listing]);
}

/** The lobby's card. @param {import("../api/table-link.js").TableLink} link */
export function listingCard(link) {
  let unanswered = 0;
  /** @param {Listing} listing */
  const send = async (listing) => {
    unanswered++;
    await showingErrors(link.send({ type: "set_listing", listing }));
    unanswered--;
    show();
  };
  const choice = segments("Who can find this table", CHOICES, link.view.listing, send);
  const words = h("p", { role: "status" });
  const show = () => {
    const { me, view } = link;
    choice.hidden = me?.seat !== view.host;
    fill(words, LISTING_IN_WORDS[view.listing]);
    if (unanswered) return;
    for (const input of choice.querySelectorAll("input"))
      input.checked = input.value === view.listing;
  };
  return { element: h("section", { class: "card stack listing" }, choice, words), show };
}
