"""From an open table to the first turn: seats, the start and the briefing."""

from itertools import count

from tenthousand.game.deadlines import BRIEFING_MS
from tenthousand.game.draft import Draft
from tenthousand.game.events import BriefingStarted, SeatReady, SeatTaken
from tenthousand.game.state import Seat, State
from tenthousand.game.times import to_text
from tenthousand.game.turns import begin_play
from tenthousand.refusal import Refusal
from tenthousand.rules.ruleset import PRESETS

LEAST_SEATS = 2


def join(draft: Draft, guest: str) -> None:
    state = draft.state
    if state.seat_of(guest) is not None:
        return  # a second tab shares the seat
    if state.phase != "lobby":
        raise Refusal("wrong_phase", "This game has already started. You can watch it.")
    if len(state.people) >= PRESETS[state.preset].most_people:
        raise Refusal("table_full", "This table has no seat for another person.")
    draft.add(SeatTaken(_free_seat(state), guest, None))


def seat_bot(draft: Draft, bot: str) -> None:
    draft.add(SeatTaken(_free_seat(draft.state), None, bot))


def start(draft: Draft, seat: Seat) -> None:
    state = draft.state
    if seat.number != state.host:
        raise Refusal("not_host", "Only the host can start the game.")
    if state.phase != "lobby":
        raise Refusal("wrong_phase", "This game has already started.")
    if len(state.seats) < LEAST_SEATS:
        raise Refusal("too_few_players", "A game needs at least two players.")
    # A person alone with bots keeps nobody waiting.
    timed = len(state.people) > 1
    draft.add(BriefingStarted(to_text(draft.now_ms + BRIEFING_MS) if timed else None))


def ready(draft: Draft, seat: Seat, entropy: str | None) -> None:
    if draft.state.phase != "briefing":
        raise Refusal("wrong_phase", "You can only be ready between the start and the first turn.")
    if seat.ready:
        return  # the first is final, or the last to speak could try for other dice
    shared_dice = draft.state.mode in ("daily", "practice")
    draft.add(SeatReady(seat.number, None if shared_dice else entropy))
    if all(each.ready for each in draft.state.seats):
        begin_play(draft)


def _free_seat(state: State) -> int:
    most = PRESETS[state.preset].most_seats
    if len(state.seats) >= most:
        raise Refusal("table_full", f"All {most} seats at this table are taken.")
    taken = {seat.number for seat in state.seats}
    return next(number for number in count() if number not in taken)
