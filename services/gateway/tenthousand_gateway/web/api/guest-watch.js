// When to look for changes that another tab, another device or the API made to this guest.

import { askToPersist } from "../device/storage.js";
import { Problem } from "./client.js";
import { followOtherTabs, guest, isBanned, myName, refreshGuest } from "./guest.js";

const FIRST_RECHECK_MS = 500;

let recheck = 0;

export function watchGuest() {
  addEventListener("storage", followOtherTabs);
  document.addEventListener("visibilitychange", () => {
    if (document.hidden) return;
    followOtherTabs(); // a page in the back-forward cache gets no storage events
    check();
  });
  if (guest()) askToPersist(); // a browser may agree only after some visits
  check();
}

/**
 * A table's socket outlives an erasure or a ban, which shows there only as a seat that has lost its
 * name or has gone.
 * @returns {(seats: Seat[]) => void} call it on each update
 */
export function watchMySeat() {
  let hadSeat = false;
  return (seats) => {
    const id = guest()?.id;
    const mine = seats.find((seat) => id && seat.guest === id);
    if (mine ? (mine.name ?? "") !== (isBanned() ? "" : myName()) : hadSeat) check();
    hadSeat = Boolean(mine);
  };
}

async function check(recheckMs = FIRST_RECHECK_MS) {
  try {
    await refreshGuest();
  } catch (error) {
    if (!(error instanceof Problem)) throw error; // the player asked for nothing, so is not told
  }
  // An erasure removes the name first and the token later. An operator removes only the name, so
  // the checks slow down.
  clearTimeout(recheck);
  if (guest()?.name === "") recheck = setTimeout(check, recheckMs, 2 * recheckMs);
}
