// What the player is waiting for, and when the wait ends.

/** A bot can be called after two minutes, so this much is left after 30 s without a move. */
const STALLED_FROM_MS = 90_000;

/**
 * @typedef {object} Wait
 * @property {string} text
 * @property {string} [ending] The words before the time that is left.
 * @property {string | null} [endsAt]
 * @property {boolean} [stalled] If true, the player's own move is not about to come.
 */

/**
 * @param {import("../api/table-link.js").TableLink} link @param {import("../ui/words.js").SeatNames} names
 * @param {number | null} shownSeat whose turn is on the screen, which may be behind the table
 * @returns {Wait}
 */
export function waitAt(link, names, shownSeat) {
  const { me, view, clock, events } = link;
  const paused = view.phase === "paused" && events.findLast((each) => each.type === "table_paused");
  if (paused) {
    const text = `The game and its clock are paused until whoever runs this server resumes them: ${paused.reason}`;
    return { text, stalled: true };
  }
  if (view.waiting) {
    const ending = "Unless someone returns, the game closes in";
    return { text: "Everyone is away.", ending, endsAt: view.closes_at };
  }
  if (me?.stand_in) return { text: "A bot is playing for you." };

  const watching = me ? "" : "You are watching. ";
  const { turn } = view;
  const mover = view.seats.find(({ seat }) => seat === turn?.seat && seat === shownSeat);
  if (!turn || !mover?.guest || mover.stand_in || mover === me) return { text: watching.trim() };
  const [name, away] = [names.name(mover.seat), isAway(link, mover)];
  const text = watching + (away ? `${name} is away.` : `Waiting for ${name}.`);
  if (turn.deadline)
    return { text, ending: "Their turn ends in", endsAt: turn.deadline, stalled: away };
  const leftMs = turn.stand_in_from ? clock.msUntil(turn.stand_in_from) : 0;
  if (leftMs <= 0) return { text };
  const stalled = away || leftMs < STALLED_FROM_MS;
  return { text, ending: "A bot can be called in", endsAt: turn.stand_in_from, stalled };
}

/**
 * Whether another person's seat has no connection.
 * @param {import("../api/table-link.js").TableLink} link @param {Seat} seat
 */
export function isAway({ me, present }, { seat, guest }) {
  return Boolean(guest && seat !== me?.seat && present && !present.includes(seat));
}
