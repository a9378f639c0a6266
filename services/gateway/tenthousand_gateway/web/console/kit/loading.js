// Loading data, and keeping it fresh.

import { Problem } from "../../api/client.js";
import { childController, h } from "../../ui/dom.js";
import { patch } from "./patch.js";

/** Loads everything on the screen again. */
export function refresh() {
  dispatchEvent(new Event("refresh"));
}

/**
 * Loads now, when a filter changes, on `refresh()`, and `everyMs` after each answer while the tab
 * is visible. A new load cancels the one before it, so answers never overlap or come out of order.
 * @template Data
 * @param {AbortSignal} signal
 * @param {object} how
 * @param {(signal: AbortSignal) => Promise<Data>} how.load
 * @param {(data: Data) => void} how.loaded
 * @param {(problem: Problem) => void} how.failed
 * @param {number} [how.everyMs]
 */
export function poll(signal, { load, loaded, failed, everyMs }) {
  let latest = childController(signal);
  let timer = 0;
  const run = async () => {
    clearTimeout(timer);
    latest.abort();
    if (signal.aborted) return;
    const mine = (latest = childController(signal)).signal;
    try {
      const data = await load(mine);
      if (!mine.aborted) loaded(data);
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      if (!mine.aborted) failed(error);
    }
    if (everyMs && !mine.aborted) timer = setTimeout(runIfVisible, everyMs);
  };
  const runIfVisible = () => document.hidden || run();
  addEventListener("params", run, { signal });
  addEventListener("refresh", run, { signal });
  if (everyMs) document.addEventListener("visibilitychange", runIfVisible, { signal });
  run();
}

/**
 * A box that shows what `poll` loads. If a refresh fails, the last data stays, under a warning.
 * `draw` must make new elements each time, so a field to type in belongs outside the box.
 * @template Data
 * @param {AbortSignal} signal
 * @param {object} how
 * @param {(signal: AbortSignal) => Promise<Data>} how.load
 * @param {(data: Data) => import("../../ui/dom.js").Child} how.draw
 * @param {number} [how.everyMs]
 */
export function live(signal, { load, draw, everyMs }) {
  const warning = h("div", { role: "alert" });
  const content = h("div", { class: "stack" }, h("p", { class: "empty loading" }, "Loading…"));
  const box = h("div", { class: "live", "aria-busy": "true" }, warning, content);
  /** The address that the data on show was loaded for. @type {string | null} */
  let shownFor = null;
  addEventListener("params", () => (box.ariaBusy = "true"), { signal });
  poll(signal, {
    load,
    everyMs,
    loaded(data) {
      [shownFor, box.ariaBusy] = [location.hash, null];
      patch(warning);
      patch(content, draw(data));
    },
    failed({ code, message }) {
      box.ariaBusy = null;
      if (shownFor !== location.hash || code === "not_found") shownFor = null;
      if (shownFor === null) patch(content);
      const text = shownFor === null ? message : `${message} What is below may be out of date.`;
      const canPass = code !== "not_found" && code !== "invalid";
      const again = canPass && h("button", { onclick: refresh }, "Try again");
      patch(warning, h("p", { class: "banner bad" }, h("span", {}, text), again));
    },
  });
  return box;
}
