import { Problem } from "../api/client.js";
import { h } from "./dom.js";
import { tidyPath } from "./links.js";
import { sealedGame } from "./reveal.js";
import { settle } from "./settle.js";
import { barButtons, setTitle, showMessage } from "./shell.js";
import { currentPath, withBase, withoutBase } from "./site.js";

/** @type {HTMLElement} */
let main;
/** @type {Record<string, Page>} */
let pages;
let visit = new AbortController();

/** @param {HTMLElement} element @param {Record<string, Page>} known by the first part of their path. A page with a `name` parameter needs a second part. */
export function startRouter(element, known) {
  [main, pages] = [element, known];
  addEventListener("popstate", redraw);
  addEventListener("click", (event) => {
    const link = /** @type {Element} */ (event.target).closest?.("a[href^='/']");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    go(withoutBase(link.getAttribute("href") ?? "/"));
  });
  redraw();
}

/** @param {string} path @param {{replace?: boolean}} [how] */
export function go(path, { replace = path === currentPath() } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", withBase(path));
  redraw();
}

export async function redraw() {
  const { root, signal } = startNewPage();
  const path = tidyPath(currentPath());
  if (withBase(path) !== location.pathname)
    history.replaceState(history.state, "", withBase(path) + location.search + location.hash);
  const [, first, name = ""] = path.split("/");
  if (!Object.hasOwn(pages, first) || (pages[first].length > 2 && !name)) {
    return showProblem(new Problem("no_page", "There is nothing at this address."));
  }
  try {
    await pages[first](root, signal, name);
  } catch (error) {
    if (signal.aborted) return;
    if (error instanceof Problem) return showProblem(error);
    showProblem(new Problem("unknown", "This page could not be shown."));
    throw error;
  }
}

/** Replaces the screen with an error page. @param {Problem} problem */
export function showProblem({ code, message }) {
  const titles = {
    no_page: "No such page",
    not_found: "No such table",
    sealed: "Not open yet",
    banned: "You cannot play here",
    maintenance: "Closed for maintenance",
  };
  const title = titles[/** @type {keyof typeof titles} */ (code)];
  show(
    startNewPage().root,
    title ?? "That did not work",
    code === "sealed" ? sealedGame() : h("p", {}, message),
    (!title || code === "maintenance") &&
      h("button", { class: "primary", onclick: redraw }, "Try again"),
    h("a", { class: "button", href: "/" }, "Home"),
  );
}

/**
 * Fills a screen under its heading, which takes the focus so that a screen reader starts there.
 * @param {HTMLElement} root @param {string} title @param {import("./dom.js").Child[]} children
 */
export function show(root, title, ...children) {
  const heading = h("h1", { tabindex: -1 }, title);
  root.replaceChildren(h("div", { class: "page" }, heading, ...children));
  settle(root);
  setTitle(title);
  scrollTo(0, 0);
  heading.focus({ preventScroll: true });
}

function startNewPage() {
  visit.abort();
  visit = new AbortController();
  const root = h("div", { class: "screen" });
  main.replaceChildren(root);
  barButtons.replaceChildren();
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  showMessage("");
  settle(document.body);
  return { root, signal: visit.signal };
}
