"""What a connection tells its reader."""

from contextlib import suppress

import msgspec

from tenthousand.game.events import Event, decode_event
from tenthousand.game.view import View
from tenthousand.refusal import Problem


class Update(msgspec.Struct, frozen=True):
    lines: list[bytes]  # every new event, as it is in the log
    events: list[Event]  # those of a type that this release knows
    table: View


class Disconnected(msgspec.Struct, frozen=True):
    """The connection is being made again. An `Update` follows when it is back."""


class Present(msgspec.Struct, frozen=True):
    seats: list[int]  # those with a live connection
    claim_host_from: str | None = None  # in a lobby whose host has none


# A released program may expect only these kinds, so this union cannot grow.
News = Update | Problem | Present | Disconnected


class Connected(msgspec.Struct, frozen=True):
    """The socket for many tables is open. Seats that were taken before this get no `Seated`."""


class Seated(msgspec.Struct, frozen=True):
    """The guest has a new seat at the table."""


class YourTurn(msgspec.Struct, frozen=True):
    """The table waits for the guest's move. It comes once a turn, and after each `Connected`."""


class Answered(msgspec.Struct, frozen=True):
    """A command took effect at a table that is not being followed just now."""

    table: View


class Dropped(msgspec.Struct, frozen=True):
    """The table was refused for good, and is no longer followed."""

    problem: Problem


class TableNews(msgspec.Struct, frozen=True):
    table_id: str
    news: News | Seated | YourTurn | Answered | Dropped
    command: str | None = None  # the id of the command that this answers


def known_events(lines: list[bytes]) -> list[Event]:
    events = []
    for line in lines:
        with suppress(msgspec.ValidationError):
            events.append(decode_event(line))
    return events
