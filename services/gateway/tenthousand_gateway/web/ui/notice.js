// The strip under the top bar: the operators' notice, and word of a ban.

import { h } from "./dom.js";
import { settle } from "./settle.js";
import { iconButton, showMessage } from "./shell.js";
import { noticeInWords } from "./words.js";

const BANNED = "An operator has banned you from playing here. You can still watch.";

// The element stays in the page while empty, or a screen reader would not hear its first words.
const words = h("p", { "aria-live": "polite" });
const lines = { ban: "", notice: "" };

export const noticeStrip = h(
  "aside",
  { class: "notice", "aria-label": "Notice" },
  words,
  iconButton("close", "Dismiss the notice", () => {
    draw("");
    document.querySelector("h1")?.focus({ preventScroll: true });
  }),
);

// A game fills the rest of the window, so its style needs the strip's height.
new ResizeObserver(() => {
  document.documentElement.style.setProperty("--notice", `${noticeStrip.offsetHeight}px`);
}).observe(noticeStrip);

/** @param {import("../api/client.js").Notice} notice */
export function showNotice(notice) {
  setLine("notice", noticeInWords(notice));
}

/** @param {boolean} banned */
export function showBan(banned) {
  setLine("ban", banned ? BANNED : "");
}

/** Only a change brings a dismissed strip back. @param {keyof typeof lines} name @param {string} text */
function setLine(name, text) {
  if (lines[name] === text) return;
  lines[name] = text;
  draw(`${lines.ban}\n${lines.notice}`.trim());
  if (text && document.querySelector("dialog[open]")) showMessage(text); // a dialog hides the strip
}

/** @param {string} text */
function draw(text) {
  words.textContent = text;
  words.tabIndex = text ? 0 : -1; // long words scroll
  const main = document.querySelector("main");
  if (main) settle(main); // the page has moved
}
