// Pages whose script and style are fetched when they are opened, to keep a first visit small.

import { Problem } from "../api/client.js";
import { h } from "./dom.js";

/** @type {Promise<unknown> | undefined} */
let styled;
let failed = false;

/** @param {() => Promise<Page>} load imports a page of the folder `listed` @returns {Page} */
export function onDemand(load) {
  return async (root, signal) => {
    // A browser does not fetch a module again after a failure, until the page is reloaded.
    if (failed) return location.reload();
    styled ??= new Promise((onload, onerror) => {
      const { href } = new URL("../listed/listed.css", import.meta.url);
      document.head.append(h("link", { rel: "stylesheet", href, onload, onerror }));
    });
    const [page] = await Promise.all([load(), styled]).catch(() => {
      failed = true;
      throw new Problem("unavailable", "This page could not be loaded.");
    });
    if (!signal.aborted) await page(root, signal, "");
  };
}
