"""The briefing: from the host's start, which freezes the seats and rules, to the first turn."""

from tenthousand.game.deadlines import BRIEFING_MS
from tenthousand.game.draft import Draft
from tenthousand.game.events import BriefingStarted, SeatReady
from tenthousand.game.state import Seat
from tenthousand.game.times import to_text
from tenthousand.game.turns import begin_play
from tenthousand.refusal import Refusal
from tenthousand.rules.ruleset import LEAST_SEATS


def begin(draft: Draft) -> None:
    if len(draft.state.seats) < LEAST_SEATS:
        raise Refusal("too_few_players", "A game needs at least two players.")
    # A person alone with bots keeps nobody waiting, so their briefing has no deadline.
    timed = len(draft.state.people) > 1
    draft.add(BriefingStarted(to_text(draft.now_ms + BRIEFING_MS) if timed else None))


def ready(draft: Draft, seat: Seat, entropy: str | None) -> None:
    if draft.state.phase != "briefing":
        raise Refusal("wrong_phase", "You can only be ready between the start and the first turn.")
    # Only a seat's first `ready` counts, or a player could resend entropy to change the dice.
    if not seat.ready:
        shared_dice = draft.state.mode in ("daily", "practice")
        draft.add(SeatReady(seat.number, None if shared_dice else entropy))


def play_if_all_are_ready(draft: Draft) -> None:
    state = draft.state
    ready = all(seat.ready or seat.stand_in for seat in state.seats)
    if state.phase == "briefing" and ready and not state.waiting:
        begin_play(draft)
