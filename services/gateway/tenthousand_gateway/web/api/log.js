// A table's log, as the server exports it.

import { saveFile } from "../device/files.js";
import { guest } from "./guest.js";
import { ask } from "./http.js";

/** @param {string} table @returns {Promise<string>} */
function exported(table) {
  return ask("GET", `tables/${table}/events`, { token: guest()?.token });
}

/**
 * `daySeed` is from the line that follows a daily game's events once its day is revealed.
 * @param {string} table @returns {Promise<{events: LogEvent[], daySeed: string | null}>}
 */
export async function readLog(table) {
  const lines = (await exported(table))
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
  const daySeed = "seq" in lines[lines.length - 1] ? null : lines.pop().seed;
  return { events: lines, daySeed };
}

/** @param {string} table */
export async function downloadLog(table) {
  saveFile(`ten-thousand-${table}.jsonl`, "application/x-ndjson", await exported(table));
}
