// What surrounds every screen: the top bar, the navigation and the players' notice.

import { childController, h } from "../ui/dom.js";
import { setTitle, showMessage } from "../ui/shell.js";
import { place } from "./address.js";
import { ask } from "./api.js";
import { page, patch, poll } from "./kit.js";
import { signOut } from "./session.js";

const NOTICE_POLL_MS = 5000;

/**
 * @typedef {(signal: AbortSignal, id: string) => HTMLElement} Screen `signal` says when it is left.
 * @typedef {{path: string, title: string, screen: Screen, one?: Screen, startsGroup?: boolean}} Section
 */

/** @param {import("../ui/dom.js").Child[]} children */
export function topBar(...children) {
  const mark = h("span", { class: "face", "data-face": 5 });
  const brand = h("span", { class: "brand" }, mark, h("span", {}, "Ten Thousand"), "Console");
  return h("header", { class: "bar" }, brand, ...children);
}

/** @param {Section[]} sections @param {string} name The operator's. @param {AbortSignal} session */
export function showConsole(sections, name, session) {
  const links = sections.map(({ path, title, startsGroup }) =>
    h("a", { href: `#/${path}`, class: startsGroup && "starts-group" }, title),
  );
  const account = h(
    "div",
    { class: "account" },
    h("p", { class: "quiet" }, "Signed in as ", h("b", {}, name)),
    h("button", { onclick: () => signOut() }, "Sign out"),
  );
  const nav = h("nav", { id: "menu", "aria-label": "Console" }, links, account);
  const menu = h("button", { class: "menu", "aria-controls": "menu" }, "Menu");
  /** @param {boolean} open */
  const setMenu = (open) => menu.setAttribute("aria-expanded", String(open));
  menu.addEventListener("click", () => setMenu(menu.getAttribute("aria-expanded") !== "true"));
  nav.addEventListener("click", () => setMenu(false));
  const screenBox = h("div");
  const main = h("main", {}, noticeBanner(session), screenBox);
  document.body.replaceChildren(topBar(menu), h("div", { class: "console" }, nav, main));

  let visit = childController(session);
  const draw = () => {
    visit.abort();
    visit = childController(session);
    const { section: path, id } = place();
    const section = path ? sections.find((each) => each.path === path) : sections[0];
    // An id goes into the paths of requests, so it may hold nothing that a path gives meaning to.
    const screen = id ? /^[\w-]+$/.test(id) && section?.one : section?.screen;
    links.forEach((link, at) => (link.ariaCurrent = sections[at] === section ? "page" : null));
    for (const dialog of document.querySelectorAll("dialog")) dialog.close();
    setMenu(false);
    showMessage("");
    setTitle(section ? `${section.title} · Console` : "Console");
    screenBox.replaceChildren((screen || noScreen)(visit.signal, id));
    scrollTo(0, 0);
    screenBox.querySelector("h1")?.focus({ preventScroll: true });
  };
  addEventListener("hashchange", draw, { signal: session });
  draw();
}

function noScreen() {
  return page({ title: "No such screen", about: "The console has nothing at this address." });
}

/** @param {AbortSignal} signal */
function noticeBanner(signal) {
  const box = h("div", { role: "status" });
  /** @param {{message: string | null, closed: boolean}} notice */
  const draw = ({ message, closed }) =>
    message !== null &&
    h(
      "p",
      { class: closed ? "banner bad" : "banner warn" },
      h("b", {}, closed ? "Closed to new games." : "Players see a notice."),
      h("bdi", {}, message),
      h("a", { href: "#/maintenance" }, "Change"),
    );
  poll(signal, {
    everyMs: NOTICE_POLL_MS,
    load: (signal) => ask("GET", "notice", { signal }),
    loaded: (notice) => patch(box, draw(notice)),
    failed: () => {}, // the screen below reports the outage
  });
  return box;
}
