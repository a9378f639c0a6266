// The console's own address, which is all in the hash: #/SECTION/ID?FILTERS.

import { queryText } from "./api.js";

function parts() {
  const [, path, query] = /^#?\/?([^?]*)\??(.*)$/s.exec(location.hash) ?? [];
  return { path, query: new URLSearchParams(query) };
}

export function place() {
  const [section, id = ""] = parts().path.split("/");
  return { section, id };
}

/** A filter's value, or "". @param {string} name */
export function param(name) {
  return parts().query.get(name) ?? "";
}

/** Changes filters, and leaves the screen in place. @param {import("./api.js").Query} changes */
export function setParams(changes) {
  const { path, query } = parts();
  const text = queryText({ ...Object.fromEntries(query), ...changes });
  history.replaceState(null, "", `#/${path}${text}`);
  dispatchEvent(new Event("params"));
}

/** Leaves the present screen before it returns. @param {string} hash Such as "#/guests". */
export function go(hash) {
  history.pushState(null, "", hash);
  dispatchEvent(new Event("hashchange"));
}
