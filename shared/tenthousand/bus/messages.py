"""What the services say to each other.

Messages are MessagePack, so that the JSON of commands, events and views passes through as bytes
and is encoded only once.
"""

import msgspec
from msgspec import Struct

from tenthousand.game.interventions import Action
from tenthousand.game.opening import Lineup, Setting
from tenthousand.refusal import Problem

GATEWAY_HEARTBEAT_S = 0.5


class OpenLobby(Struct, frozen=True, tag=True):
    table: str
    setting: Setting
    host: str
    bots: tuple[str, ...]


class OpenBriefing(Struct, frozen=True, tag=True):
    table: str
    lineup: Lineup


class GuestCommand(Struct, frozen=True, tag=True):
    table: str
    guest: str
    id: str
    body: bytes


class LogHint(Struct, frozen=True, tag=True):
    table: str
    guest: str
    decision: int


class ReadNames(Struct, frozen=True, tag=True):
    """A guest at this table has been renamed or erased."""

    table: str


class Intervene(Struct, frozen=True, tag=True):
    table: str
    action: Action
    reason: str


class WakeUp(Struct, frozen=True, tag=True):
    """The owner looks at the table's own deadline, so a late or repeated wake-up is harmless."""

    table: str


class Update(Struct, frozen=True, tag=True):
    """Consecutive committed events from `first` on, and the table's view at `seq`.

    The events end at `seq`, except in the answer to a repeated command, whose events are older.
    """

    first: int
    events: list[bytes]
    seq: int
    view: bytes
    guest: str | None = None
    command: str | None = None


class Refused(Struct, frozen=True, tag=True):
    problem: Problem


Question = OpenLobby | OpenBriefing | GuestCommand | LogHint | ReadNames | Intervene
Request = Question | WakeUp
Answer = Update | Refused

encode = msgspec.msgpack.Encoder().encode
# Requests travel in lists, and each answer has the number that its request had.
requests_decoder = msgspec.msgpack.Decoder(list[tuple[int, Request]])
answers_decoder = msgspec.msgpack.Decoder(list[tuple[int, Answer]])
update_decoder = msgspec.msgpack.Decoder(Update)
