"""Find a game: who sits with whom, and when."""

from collections.abc import Sequence
from typing import NamedTuple

PARTY = 4
LONGEST_WAIT_MS = 20_000
# A ticket that is not renewed for this long is stale. It must be less than LONGEST_WAIT_MS, or a
# guest who had gone would be seated before anyone noticed.
GONE_MS = 15_000


class Ticket(NamedTuple):
    guest: str
    taken_ms: int
    seen_ms: int


def parties(waiting: Sequence[Ticket], now_ms: int) -> list[list[str]]:
    """The guests to seat now, as a list for each table. `waiting` must be oldest first."""
    present = [ticket for ticket in waiting if ticket.seen_ms >= now_ms - GONE_MS]
    groups = [present[first : first + PARTY] for first in range(0, len(present), PARTY)]
    # A short party starts only when no ticket is stale. After an outage, that gives the other
    # guests time to reconnect.
    all_heard_from = len(present) == len(waiting)
    return [
        [ticket.guest for ticket in group]
        for group in groups
        if len(group) == PARTY or (all_heard_from and now_ms >= group[0].taken_ms + LONGEST_WAIT_MS)
    ]
