"""The events of one command while it is being decided."""

from typing import NamedTuple

from tenthousand.game.chain import link
from tenthousand.game.events import Event
from tenthousand.game.evolve import evolve
from tenthousand.game.state import State
from tenthousand.game.times import to_text


class Outcome(NamedTuple):
    """Events that must commit together, and the state after them."""

    events: tuple[Event, ...]
    state: State


class Draft:
    """Hashes and applies each event as it is added, so the next step sees the new state."""

    __slots__ = ("_at", "_events", "now_ms", "seed", "state")

    def __init__(self, state: State, *, now_ms: int, seed: bytes) -> None:
        self.state = state
        self.now_ms = now_ms
        self.seed = seed
        self._at = to_text(now_ms)
        self._events: list[Event] = []

    def add(self, event: Event) -> None:
        state = self.state
        event = link(
            event, table=state.id, seq=state.seq + 1, at=self._at, previous_hash=state.hash
        )
        self._events.append(event)
        self.state = evolve(state, event)

    def outcome(self) -> Outcome:
        return Outcome(tuple(self._events), self.state)
