// The chain and the dice function, as docs/log.md defines them.

import { toHex } from "../device/random.js";
import { hmac, sha256 } from "./sha256.js";

const utf8 = new TextEncoder();

/** @param {string} hex */
const fromHex = (hex) => Uint8Array.from(hex.match(/../g) ?? [], (pair) => parseInt(pair, 16));

/** @param {string} text */
const hashOf = (text) => toHex(sha256(utf8.encode(text)));

/** @param {string} seed */
export function commitmentTo(seed) {
  return toHex(sha256(fromHex(seed)));
}

/** @param {string} previous @param {LogEvent} event */
export function nextHash(previous, { hash: _, ...event }) {
  return hashOf(previous + canonical(event));
}

/** @param {Record<number, string>} entropy by seat; integer keys iterate in rising order */
export function saltOf(entropy) {
  const parts = Object.entries(entropy).map(([seat, given]) => `${seat}=${given}`);
  return hashOf(parts.join(","));
}

/** @param {string} seed @param {string} salt @param {string} label @param {number} sides @param {number} count */
export function draw(seed, salt, label, sides, count) {
  const values = [];
  for (let block = 0; values.length < count; block++) {
    for (const byte of hmac(fromHex(seed), utf8.encode(`${salt}:${label}:${block}`))) {
      if (byte < 256 - (256 % sides)) values.push(byte % sides);
    }
  }
  return values.slice(0, count);
}

/** @param {any} value @returns {string} */
function canonical(value) {
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(canonical).join(",")}]`;
  const keys = Object.keys(value).sort();
  return `{${keys.map((key) => `${JSON.stringify(key)}:${canonical(value[key])}`).join(",")}}`;
}
