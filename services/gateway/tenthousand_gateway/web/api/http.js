// Requests to this page's own gateway. "Reconnecting…" shows while one is being retried.

import { setReconnecting } from "../ui/shell.js";
import { SITE } from "../ui/site.js";
import * as client from "./client.js";

/** @param {string} method @param {string} path @param {client.Asking} [asking] @returns {Promise<any>} */
export function ask(method, path, asking = {}) {
  return client.ask(SITE, method, `/v1/${path}`, {
    ...asking,
    reconnecting: (lost) => setReconnecting(asking, lost),
  });
}
