// Where the site is. It may be under a base path, as in https://club.example/dice. Other modules
// write paths from the site's root, such as "/today", and `h`, `go` and `ask` add the base path.

/** The site's URL, with no slash at its end. This module is at /web/VERSION/ui/ under it. */
export const SITE = new URL("../../..", import.meta.url).href.slice(0, -1);

const BASE_PATH = new URL(SITE).pathname.replace(/\/$/, "");

/** Adds the base path to a path from the site's root, and leaves any other URL. @param {string} url */
export function withBase(url) {
  return url.startsWith("/") ? BASE_PATH + url : url;
}

/** At the gateway's own port, a path may come without the base path. @param {string} path */
export function withoutBase(path) {
  return `${path}/`.startsWith(`${BASE_PATH}/`) ? path.slice(BASE_PATH.length) || "/" : path;
}

/** This page's path from the site's root. */
export function currentPath() {
  return withoutBase(location.pathname);
}
