"""When a table's moves are due.

At a human pace they follow a timetable that never waits for the server, and a move's time counts
from when it was due. So a slow answer also shows in the moves that it held up.
"""

import asyncio
import time


class Pace:
    def __init__(self, think_s: float, *, head_start: int, offset_s: float) -> None:
        """`head_start` moves come first, flat out, so that the games do not all end together."""
        self._think_s = think_s
        self._head_start: int | None = head_start
        self._offset_s = offset_s
        self._due_s: float | None = None
        self._sent_s: float | None = None  # flat out, while a move has no answer

    @property
    def is_waiting(self) -> bool:
        """Whether the head start is over, and `begin` has not been called."""
        return self._head_start == 0

    def begin(self) -> None:
        self._head_start = self._sent_s = None
        if self._think_s:
            self._due_s = time.monotonic() + self._offset_s

    async def next_move(self) -> float:
        """Wait until the next move is due, and give the time from which its wait counts."""
        if self._head_start:
            self._head_start -= 1
        if self._due_s is None:
            self._sent_s = time.monotonic()
            return self._sent_s
        if (early_s := self._due_s - time.monotonic()) > 0:
            await asyncio.sleep(early_s)
        return min(self._due_s, time.monotonic())  # a timer can fire a moment early

    def moved(self) -> None:
        """A bot's move takes a place in the timetable too."""
        self._sent_s = None
        if self._due_s is not None:
            self._due_s += self._think_s

    def overdue_s(self, now_s: float) -> list[float]:
        """How long each move has waited that is due and has no answer yet."""
        if self._due_s is None:
            return [] if self._sent_s is None else [now_s - self._sent_s]
        if now_s <= self._due_s:
            return []
        late_s = now_s - self._due_s
        return [late_s - move * self._think_s for move in range(int(late_s / self._think_s) + 1)]
