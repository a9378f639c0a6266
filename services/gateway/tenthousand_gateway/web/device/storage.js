// JSON in localStorage. If that is blocked or full, values are kept in memory instead.

const PREFIX = "tenk.";

/** @type {Map<string, unknown>} */
const unstored = new Map();

/** @param {string} key @returns {any} */
export function recall(key) {
  if (unstored.has(key)) return unstored.get(key);
  try {
    return JSON.parse(localStorage.getItem(PREFIX + key) ?? "null");
  } catch {
    return null;
  }
}

/** @param {string} key @param {unknown} value */
export function remember(key, value) {
  try {
    localStorage.setItem(PREFIX + key, JSON.stringify(value));
    unstored.delete(key);
  } catch {
    unstored.set(key, value);
  }
}

/** @param {string} key */
export function forget(key) {
  try {
    localStorage.removeItem(PREFIX + key);
    unstored.delete(key);
  } catch {
    unstored.set(key, null);
  }
}

/** @param {string[]} kept */
export function forgetAllBut(...kept) {
  const keys = [...unstored.keys()];
  try {
    const ours = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
    keys.push(...ours.map((key) => key.slice(PREFIX.length)));
  } catch {
    // Storage is blocked, so every value is in memory.
  }
  for (const key of keys) if (!kept.includes(key)) forget(key);
}

/** Asks the browser not to clear storage by itself. Only Firefox would ask the player first. */
export function askToPersist() {
  // Over plain HTTP there is no `navigator.storage`.
  if (!navigator.userAgent.includes("Firefox")) navigator.storage?.persist().catch(() => {});
}
