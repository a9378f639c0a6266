// Who is signed in. The token is in sessionStorage, so it survives a reload and ends with the tab.

const KEY = "tenk.operator";

/** @returns {{name: string, token: string} | null} */
export function operator() {
  return JSON.parse(sessionStorage.getItem(KEY) ?? "null");
}

/** @param {string} name @param {string} token */
export function signIn(name, token) {
  sessionStorage.setItem(KEY, JSON.stringify({ name, token }));
  dispatchEvent(new CustomEvent("session", { detail: "" }));
}

/** @param {string} [reason] For the sign-in screen to show. */
export function signOut(reason = "") {
  sessionStorage.removeItem(KEY);
  dispatchEvent(new CustomEvent("session", { detail: reason }));
}
