// Requests with the operator's token. Unlike the game's, they are not repeated through an outage:
// an operator needs to see a failure at once.

import { Problem } from "../api/client.js";
import { saveFile } from "../device/files.js";
import { childController } from "../ui/dom.js";
import { SITE } from "../ui/site.js";
import { count } from "../ui/words.js";
import { operator, signOut } from "./session.js";

const REQUEST_TIMEOUT_MS = 30_000;
const REVOKED = "Your token no longer works. It may have been revoked.";

/**
 * @typedef {Record<string, string | number | boolean | null | undefined>} Query
 * @typedef {object} Asking
 * @property {Query} [query]
 * @property {object} [body]
 * @property {AbortSignal} [signal]
 * @property {string} [token] In place of the session's.
 */

/** "?a=1", without the values that are empty or false. @param {Query} query */
export function queryText(query) {
  const given = Object.entries(query).filter(([, value]) => value || value === 0);
  const text = String(new URLSearchParams(given.map(([name, value]) => [name, String(value)])));
  return text && `?${text}`;
}

/**
 * Gives the answer's JSON, or null if it is empty. Rejects with a `Problem`.
 * @param {string} method @param {string} path Under /v1/, such as "operator/tables".
 * @param {Asking} [asking] @returns {Promise<any>}
 */
export async function ask(method, path, asking) {
  return JSON.parse((await (await request(method, path, asking)).text()) || "null");
}

/** Saves the answer's bytes as a file. @param {string} name @param {string} path @param {Query} [query] */
export async function download(name, path, query) {
  const bytes = await request("GET", path, { query });
  saveFile(name, bytes.type, bytes);
}

/** Ends the session if the server no longer knows its token. @param {Problem} problem */
export function signOutIfRevoked(problem) {
  if (problem.code === "unauthenticated" && operator()) signOut(REVOKED);
}

/** @param {string} method @param {string} path @param {Asking} [asking] */
async function request(method, path, { query = {}, body, signal, token = operator()?.token } = {}) {
  // Safari 16 lacks `AbortSignal.any`.
  const attempt = signal ? childController(signal) : new AbortController();
  const timer = setTimeout(() => attempt.abort(), REQUEST_TIMEOUT_MS);
  let response, bytes;
  try {
    response = await fetch(`${SITE}/v1/${path}${queryText(query)}`, {
      method,
      headers: { Authorization: `Bearer ${token}` },
      body: body && JSON.stringify(body),
      cache: "no-store",
      signal: attempt.signal,
    });
    bytes = await response.blob();
  } catch {
    throw new Problem("unavailable", "The server did not answer.");
  } finally {
    clearTimeout(timer);
  }
  if (response.ok) return bytes;
  const problem = problemIn(response, await bytes.text());
  if (token === operator()?.token) signOutIfRevoked(problem);
  throw problem;
}

/** @param {Response} response @param {string} text */
function problemIn({ status, headers }, text) {
  if (status === 429) {
    const wait = count(Number(headers.get("retry-after")) || 1, "second");
    return new Problem("rate_limited", `Too many tries. Wait ${wait}, then try again.`);
  }
  // A proxy may answer with a page of its own.
  const { code, detail } = headers.get("content-type")?.includes("json") ? JSON.parse(text) : {};
  if (code && detail) return new Problem(code, detail);
  return new Problem("unavailable", `The server is not available just now (error ${status}).`);
}
