"""A table in its owner's memory, and a request that waits for it."""

import time
from dataclasses import dataclass, field
from typing import NamedTuple

from tenthousand.bus.messages import OwnerTimes, Request, Sender
from tenthousand.game.state import State
from tenthousand.game.times import to_ms
from tenthousand.refusal import Problem


@dataclass(slots=True)
class Table:
    """Only what is committed, and when each guest in a lobby last sent a command."""

    state: State
    seed: bytes = field(repr=False)
    names: dict[str, str] = field(default_factory=dict)  # of the seated guests
    # For each accepted (guest, command id), the first and last `seq` of its events.
    receipts: dict[tuple[str, str], tuple[int, int]] = field(default_factory=dict)
    wake_ms: int | None = None
    spoilt: bool = False
    _command_ms: dict[str, int] = field(default_factory=dict)
    _loaded_state_at: str = ""

    def __post_init__(self) -> None:
        self._loaded_state_at = self.state.at

    def note_command(self, guest: str, now_ms: int) -> None:
        if self.state.phase == "lobby":
            seated = {each: ms for each, ms in self._command_ms.items() if self.state.seat_of(each)}
            self._command_ms = seated | {guest: now_ms}  # this command may be the guest's `join`

    def last_command_ms(self, guest: str) -> int:
        """Earlier commands are not known, so the last event before loading counts for everyone."""
        return self._command_ms.get(guest) or to_ms(self._loaded_state_at)

    def keep_seated_names(self, names: dict[str, str]) -> None:
        """Only a seated guest's renaming is sent to a table, so any other name could go stale."""
        self.names = {guest: name for guest, name in names.items() if self.state.seat_of(guest)}


class BotReply(NamedTuple):
    """A bot's answer to the request for `decision`, or the reason why there is none."""

    table: str
    bot: str
    decision: int
    reply: bytes | Problem


class Stopwatch:
    """Where a job's time goes. What is not loading, deciding or committing counts as queued."""

    __slots__ = ("_began_s", "_counted_until_s", "commit_s", "decide_s", "load_s")

    def __init__(self) -> None:
        self._began_s = self._counted_until_s = time.monotonic()
        self.load_s = self.decide_s = self.commit_s = 0.0

    def lap(self, began_s: float, ended_s: float) -> float:
        """How much of this span the job was here for, leaving out what an earlier lap counted."""
        length_s = ended_s - max(began_s, self._counted_until_s)
        self._counted_until_s = ended_s
        return length_s

    def read(self) -> OwnerTimes:
        queued_s = time.monotonic() - self._began_s - self.load_s - self.decide_s - self.commit_s
        return OwnerTimes(queued_s, self.load_s, self.decide_s, self.commit_s)


@dataclass(slots=True)
class Job:
    """A request, where its answer goes, and what had to be fetched before it could be decided."""

    request: Request | BotReply
    sender: Sender | None = None
    number: int = 0
    names: dict[str, str] | None = None  # None until the loader has read for this job
    day_seed: bytes | None = field(default=None, repr=False)
    rematch_is_open: bool = False
    stopwatch: Stopwatch = field(default_factory=Stopwatch, compare=False)
