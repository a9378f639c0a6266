"""When to tell the bot workers of a table's house rules, so that they prepare them before play."""

from collections.abc import Sequence

from tenthousand.game.events import BriefingStarted, Event, RulesChanged, SeatTaken
from tenthousand.game.state import State
from tenthousand.rules.ruleset import PRESETS
from tenthousand.strategy.levels import SOLVER_LEVELS

# A lobby with more events than this waits for its briefing. So a host who changes the rules again
# and again causes only a few preparations.
MAX_LOBBY_EVENTS = 16


def should_prepare(state: State, events: Sequence[Event]) -> bool:
    """`state` is the table after `events`."""
    if state.phase == "lobby" and state.seq <= MAX_LOBBY_EVENTS:
        is_news = any(isinstance(event, RulesChanged | SeatTaken) for event in events)
    else:
        is_news = state.phase == "briefing" and any(isinstance(e, BriefingStarted) for e in events)
    if not is_news or state.rules == PRESETS[state.preset].rules:
        return False
    return state.rules.hints or any(seat.bot in SOLVER_LEVELS for seat in state.seats)
