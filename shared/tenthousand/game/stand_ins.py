"""A bot plays an absent person's seat, so that the game can go on."""

from tenthousand.game import deadlines
from tenthousand.game.draft import Draft
from tenthousand.game.events import Absence, StandInEnded, StandInStarted
from tenthousand.game.limits import MAX_RETURNS_PER_SEAT
from tenthousand.game.lobby import hand_over, taken_seat
from tenthousand.game.state import STAND_IN, Seat
from tenthousand.game.times import optional_text
from tenthousand.refusal import Refusal

TIMEOUTS_IN_A_ROW = 2


def stand_in(draft: Draft, number: int, reason: Absence) -> None:
    state, turn = draft.state, draft.state.turn
    # Today's game is ranked, so it waits for its player.
    if state.finished or state.mode == "daily" or state.seat(number).stand_in:
        return
    deadline_ms = turn.deadline_ms if turn and turn.seat != number else None
    draft.add(StandInStarted(number, STAND_IN, reason, optional_text(deadline_ms)))
    if reason == "left":
        hand_over(draft)


def come_back(draft: Draft, seat: Seat) -> None:
    state, turn = draft.state, draft.state.turn
    if not seat.stand_in or state.finished:
        return  # a `join` from a second tab, say, changes nothing
    if seat.returns >= MAX_RETURNS_PER_SEAT:
        detail = f"You have taken this seat back {MAX_RETURNS_PER_SEAT} times, which is the limit."
        raise Refusal("too_large", f"{detail} The stand-in plays the rest of the game.")
    deadline_ms = turn.deadline_ms if turn else None
    if turn and turn.seat == seat.number:
        deadline_ms = deadlines.on_return(state, turn, draft.now_ms)
    draft.add(StandInEnded(seat.number, optional_text(deadline_ms)))


def call(draft: Draft, number: int) -> None:
    state = draft.state
    seat = taken_seat(state, number)
    if seat.guest is None:
        raise Refusal("invalid", "A bot needs no stand-in.")
    if state.turn is None or state.phase != "playing":
        raise Refusal("wrong_phase", "No game is being played at this table just now.")
    if seat.stand_in:
        return
    if state.rules.turn_seconds or state.mode == "daily":
        raise Refusal("wrong_phase", "At this table nobody can call a stand-in.")
    from_ms = deadlines.stand_in_from_ms(state)
    if state.turn.seat != number or from_ms is None or draft.now_ms < from_ms:
        minutes = deadlines.IDLE_PLAYER_MS // 60_000
        raise Refusal("wrong_phase", f"That player has not kept you waiting for {minutes} minutes.")
    stand_in(draft, number, "idle")
