"""Find a game: who sits with whom, and when.

A client shows that its guest is there by asking about the ticket, about once a second. A ticket
that has missed a few of those requests is quiet: it is not seated, but it keeps its place until it
expires. So a client that asks seldom is still seated, just after one of its requests.
"""

from collections.abc import Sequence
from typing import NamedTuple

PARTY = 4
LONGEST_WAIT_MS = 20_000
QUIET_MS = 3_000  # a ticket that is not renewed for this long is not seated
GONE_MS = 15_000  # a ticket that is not renewed for this long expires
WAIT_FOR_QUIET_MS = 5_000  # how long quiet tickets can delay a party, however many there are


class Ticket(NamedTuple):
    guest: str
    taken_ms: int
    seen_ms: int


def parties(waiting: Sequence[Ticket], now_ms: int, served_since_ms: int) -> list[list[str]]:
    """The guests to seat now, as a list for each table. `waiting` must be oldest first."""
    present = [ticket for ticket in waiting if ticket.seen_ms >= now_ms - QUIET_MS]
    groups = [present[first : first + PARTY] for first in range(0, len(present), PARTY)]

    def is_due(group: Sequence[Ticket]) -> bool:
        due_ms = group[0].taken_ms + LONGEST_WAIT_MS
        if len(present) < len(waiting):
            # A quiet guest may only have a slow connection, or be reconnecting after an outage.
            due_ms = max(due_ms + WAIT_FOR_QUIET_MS, served_since_ms + GONE_MS)
        return len(group) == PARTY or now_ms >= due_ms

    return [[ticket.guest for ticket in group] for group in groups if is_due(group)]
