// Requests to the gateway. Each is safe to repeat, so an outage is waited out.

import { setReconnecting } from "../ui/shell.js";

const PATIENCE_MS = 45_000;
const ATTEMPT_MS = 20_000;
const LONGEST_WAIT_S = 3; // for a rate limit. A longer one is explained instead.
const TRY_AGAIN = [502, 503, 504];

/** A refusal, with a `message` that a player can read. */
export class Problem extends Error {
  /** @param {string} code @param {string} detail */
  constructor(code, detail) {
    super(detail);
    this.code = code;
  }
}

/** @typedef {{body?: object, token?: string, signal?: AbortSignal}} Asking */

/** @param {string} method @param {string} path @param {Asking} [asking] @returns {Promise<any>} */
export async function ask(method, path, asking) {
  return JSON.parse(await askText(method, path, asking));
}

/** @param {string} method @param {string} path @param {Asking} [asking] */
export async function askText(method, path, asking = {}) {
  const giveUpAt = performance.now() + PATIENCE_MS;
  try {
    for (let failures = 0; ; failures++) {
      const answer = await attempt(method, path, asking);
      asking.signal?.throwIfAborted();
      if (answer?.ok) return answer.text;
      const isBrief =
        answer?.status === 429 && answer.retryAfterS <= LONGEST_WAIT_S && failures < 3;
      if (answer && !isBrief && !TRY_AGAIN.includes(answer.status)) throw problemIn(answer);
      if (performance.now() > giveUpAt) {
        throw new Problem("unavailable", "The game's server cannot be reached just now.");
      }
      setReconnecting(asking, true);
      await new Promise((resolve) =>
        setTimeout(resolve, isBrief ? answer.retryAfterS * 1000 : backOffMs(failures)),
      );
      asking.signal?.throwIfAborted();
    }
  } finally {
    setReconnecting(asking, false);
  }
}

/** Spread out, so that a restarted server is not met by everyone at once. @param {number} failures */
export function backOffMs(failures) {
  return Math.min(3000, 250 * 2 ** failures) * (0.75 + Math.random() / 2);
}

/** @param {string} method @param {string} path @param {Asking} asking */
async function attempt(method, path, { body, token }) {
  try {
    const response = await fetch(`/v1/${path}`, {
      method,
      headers: token ? { Authorization: `Bearer ${token}` } : {},
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(ATTEMPT_MS),
    });
    const retryAfterS = Number(response.headers.get("retry-after") ?? 1);
    return { retryAfterS, ok: response.ok, status: response.status, text: await response.text() };
  } catch {
    return null;
  }
}

/** @param {{status: number, text: string}} answer */
function problemIn({ status, text }) {
  try {
    const { code, detail } = JSON.parse(text);
    if (code && detail) return new Problem(code, detail);
  } catch {
    // A proxy answered, with a page of its own.
  }
  return new Problem("unknown", `The server answered with error ${status}.`);
}
