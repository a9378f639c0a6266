// This device's guest, made when a table first needs one.

import { pick } from "../device/random.js";
import { forget, recall, remember } from "../device/storage.js";
import { Problem } from "./client.js";
import { ask } from "./http.js";

const ADJECTIVES = [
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
const ANIMALS = ["Badger", "Crane", "Fox", "Hare", "Lynx", "Moth", "Newt", "Otter", "Seal", "Wren"];

/** Renames and sign-ups are queued, since tapping Play also commits the name field. */
let lastChange = Promise.resolve();

/** @returns {Guest | null} */
export function guest() {
  const stored = recall("guest");
  return typeof stored?.token === "string" ? stored : null;
}

/** @returns {string} */
export function myName() {
  if (typeof recall("name") !== "string") remember("name", `${pick(ADJECTIVES)} ${pick(ANIMALS)}`);
  return recall("name");
}

/**
 * Only the server can check a name, so this creates a guest if there is none.
 * @param {string} name
 */
export function rename(name) {
  return queued(async () => {
    const known = guest();
    const renamed =
      known &&
      (await unlessForgotten(ask("PATCH", "guests/me", { body: { name }, token: known.token })));
    remember("name", (renamed ?? (await signUp(name))).name);
  });
}

/**
 * Sends a request as this device's guest, creating one if there is none or its token is refused.
 * @param {string} method @param {string} path @param {import("./client.js").Asking} [asking]
 * @returns {Promise<any>}
 */
export async function askAsGuest(method, path, asking) {
  const signed = async () => {
    const { token } = await queued(async () => guest() ?? signUp(myName()));
    return ask(method, path, { ...asking, token });
  };
  return (await unlessForgotten(signed())) ?? signed();
}

/** Null if this device has no guest. @param {string} path @param {AbortSignal} signal */
export async function askIfGuest(path, signal) {
  const known = guest();
  return known && unlessForgotten(ask("GET", path, { token: known.token, signal }));
}

/**
 * Reads a public route, as this device's guest if there is one.
 * @param {string} path @param {AbortSignal} signal
 */
export async function read(path, signal) {
  return (await askIfGuest(path, signal)) ?? ask("GET", path, { signal });
}

/** @param {Guest} other */
export function become(other) {
  remember("guest", other);
  remember("name", other.name);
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
function queued(change) {
  const done = lastChange.then(change);
  lastChange = done.then(
    () => {},
    () => {},
  );
  return done;
}
