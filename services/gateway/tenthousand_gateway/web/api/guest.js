// This device's guest, made when a table first needs one.

import { pick } from "../device/random.js";
import { forget, recall, remember } from "../device/storage.js";
import { Problem } from "./client.js";
import { ask } from "./http.js";

const MOODS = [
  "Bold",
  "Brisk",
  "Calm",
  "Clever",
  "Jolly",
  "Keen",
  "Lucky",
  "Merry",
  "Sly",
  "Witty",
];
const BEASTS = ["Badger", "Crane", "Fox", "Hare", "Lynx", "Moth", "Newt", "Otter", "Seal", "Wren"];

/** Renaming and signing up take turns: a tap on Play comes just after the name's field is left. */
let lastChange = Promise.resolve();

/** @returns {Guest | null} */
export function guest() {
  const stored = recall("guest");
  return typeof stored?.token === "string" ? stored : null;
}

/** @returns {string} */
export function myName() {
  if (typeof recall("name") !== "string") remember("name", `${pick(MOODS)} ${pick(BEASTS)}`);
  return recall("name");
}

/** The server checks the name, so a name of one's own makes a guest. @param {string} name */
export function rename(name) {
  return inTurn(async () => {
    const known = guest();
    const renamed =
      known &&
      (await unlessForgotten(ask("PATCH", "guests/me", { body: { name }, token: known.token })));
    remember("name", (renamed ?? (await signUp(name))).name);
  });
}

/**
 * Asks as this device's guest, who is made if there is none, or if the server has forgotten them.
 * @param {string} method @param {string} path @param {import("./client.js").Asking} [asking]
 * @returns {Promise<any>}
 */
export async function askAsGuest(method, path, asking) {
  const signed = async () => {
    const { token } = await inTurn(async () => guest() ?? signUp(myName()));
    return ask(method, path, { ...asking, token });
  };
  return (await unlessForgotten(signed())) ?? signed();
}

/** Null if this device has no guest. @param {string} path @param {AbortSignal} signal */
export async function askIfGuest(path, signal) {
  const known = guest();
  return known && unlessForgotten(ask("GET", path, { token: known.token, signal }));
}

/** What anyone may read, with more for the guest whom it is about. @param {string} path @param {AbortSignal} signal */
export async function read(path, signal) {
  return (await askIfGuest(path, signal)) ?? ask("GET", path, { signal });
}

export function forgetGuest() {
  forget("guest");
}

/** @param {string} name @returns {Promise<Guest>} */
async function signUp(name) {
  const made = await ask("POST", "guests", { body: { name } });
  remember("guest", made);
  return made;
}

/** @param {Promise<any>} request */
async function unlessForgotten(request) {
  try {
    return await request;
  } catch (error) {
    if (!(error instanceof Problem && error.code === "unauthenticated")) throw error;
    forgetGuest();
    return null;
  }
}

/** @template T @param {() => Promise<T>} change */
function inTurn(change) {
  const done = lastChange.then(change);
  lastChange = done.then(
    () => {},
    () => {},
  );
  return done;
}
