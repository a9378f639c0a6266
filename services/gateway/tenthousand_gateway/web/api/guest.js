// This device's guest, made when a table first needs one.

import { pick } from "../device/random.js";
import { askToPersist, forget, forgetAllBut, recall, remember } from "../device/storage.js";
import { showBan } from "../ui/notice.js";
import { go, redraw } from "../ui/router.js";
import { showMessage } from "../ui/shell.js";
import { currentPath } from "../ui/site.js";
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

const ERASED = "Your name and games were erased. You start afresh.";

/** Changes are queued, since tapping Play also commits the name field. */
let lastChange = Promise.resolve();
let refreshIsQueued = false;
let banned = false;
/** The guest that this tab's screen was drawn for. */
let shownId = guest()?.id;

/** @returns {Guest | null} */
export function guest() {
  const stored = recall("guest");
  return typeof stored?.token === "string" ? stored : null;
}

export function isBanned() {
  return banned;
}

/**
 * Learns from a write's answer whether the guest is banned.
 * @template T @param {Promise<T>} write
 */
export function noteBan(write) {
  write.then(
    () => setBanned(false),
    (error) => error.code === "banned" && setBanned(true),
  );
  return write;
}

/** The window gets a `name` event when this changes. @returns {string} */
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
    if (!(await syncName("PATCH", { body: { name } }))) await signUp(name);
  });
}

/** Finds out about a rename or an erasure that was made elsewhere. */
export async function refreshGuest() {
  if (refreshIsQueued) return;
  refreshIsQueued = true;
  await queued(() => {
    refreshIsQueued = false;
    return syncName("GET");
  });
}

/** Erases the guest on the server and on this device. */
export function eraseGuest() {
  return queued(async () => {
    // If an earlier try worked, the token is now unknown, so that refusal counts as success.
    await ask("DELETE", "guests/me", { token: guest()?.token }).catch(throwUnlessUnknown);
    forgetGuest({ goHome: true });
  });
}

/**
 * Sends a request as this device's guest, creating one if there is none. If the guest turns out to
 * be erased it fails, so that nobody is seated under a name that they have not seen. If the
 * name that was made up for a new guest is not allowed, the problem's code is `name_refused`.
 * @param {string} method @param {string} path @param {import("./client.js").Asking} [asking]
 * @returns {Promise<any>}
 */
export async function askAsGuest(method, path, asking) {
  const known = await queued(async () => {
    asking?.signal?.throwIfAborted();
    return guest() ?? signUp(myName()).catch(asRefusedName);
  });
  const answer = await askAs(known, method, path, asking);
  if (answer === null) throw new Problem("unauthenticated", ERASED);
  return answer;
}

/** Null if this device has no guest. @param {string} path @param {AbortSignal} signal */
export async function askIfGuest(path, signal) {
  const known = guest();
  return known && askAs(known, "GET", path, { signal });
}

/**
 * Reads a public route, as this device's guest if there is one.
 * @param {string} path @param {AbortSignal} signal
 */
export async function read(path, signal) {
  return (await askIfGuest(path, signal)) ?? ask("GET", path, { signal });
}

/** Makes this device play as `next`, and drops what it stored about any other. @param {Guest} next */
export function become(next) {
  if (guest() && guest()?.id !== next.id) forgetAllBut("settings", "guest");
  store(next);
  setBanned(false);
  askToPersist();
}

/** Drops all that is stored about an erased guest, and draws the screen without them. */
export function forgetGuest({ goHome = false } = {}) {
  forgetAllBut("settings", "guest");
  forget("guest"); // last, because other tabs redraw when it changes
  showNewGuest(goHome);
  showMessage(ERASED);
}

/** Catches up with a sign-up, transfer, rename or erasure in another tab. */
export function followOtherTabs() {
  if (shownId === guest()?.id) return void dispatchEvent(new Event("name"));
  // This tab may have written a record back while the other tab was erasing them all.
  if (!guest()) forgetAllBut("settings", "guest", "name");
  showNewGuest();
}

/** Find a game is left and not redrawn, because it would queue someone who never asked. */
function showNewGuest(goHome = false) {
  shownId = guest()?.id;
  setBanned(false);
  if (goHome || currentPath() === "/find") go("/", { replace: true });
  else redraw();
}

/** @param {boolean} now */
function setBanned(now) {
  showBan((banned = now));
}

/** @param {Problem} error @returns {never} */
function asRefusedName(error) {
  throw error.code === "invalid" ? new Problem("name_refused", error.message) : error;
}

/** @param {Guest} known */
function store(known) {
  remember("name", known.name);
  remember("guest", known);
  shownId = known.id;
  dispatchEvent(new Event("name"));
}

/** @param {string} name @returns {Promise<Guest>} */
async function signUp(name) {
  const made = await ask("POST", "guests", { body: { name } });
  become(made);
  return made;
}

/**
 * Stores the name that the server answers with. False if there is no guest.
 * @param {string} method @param {import("./client.js").Asking} [asking]
 */
async function syncName(method, asking) {
  const known = guest();
  const answer = known && (await askAs(known, method, "guests/me", asking));
  if (answer && known.token === guest()?.token) {
    store({ ...known, name: answer.name });
    setBanned(Boolean(answer.banned));
  }
  return Boolean(answer);
}

/**
 * Null if the server no longer knows this guest.
 * @param {Guest} known @param {string} method @param {string} path @param {import("./client.js").Asking} [asking]
 */
async function askAs({ token }, method, path, asking) {
  try {
    const answer = ask(method, path, { ...asking, token });
    return await (method === "GET" ? answer : noteBan(answer));
  } catch (error) {
    throwUnlessUnknown(error);
    if (token === guest()?.token) forgetGuest(); // the device may have a new guest by now
    return null;
  }
}

/** @param {unknown} error */
function throwUnlessUnknown(error) {
  if (!(error instanceof Problem && error.code === "unauthenticated")) throw error;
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
