"""What is asked of a table's owner, and what the owner answers.

Messages are MessagePack, so that the JSON of commands, events and views passes through as bytes
and is encoded only once. Every request is safe to repeat.
"""

from collections.abc import Callable, Iterator
from typing import TypeVar

import msgspec
from msgspec import Struct

from tenthousand.game.interventions import Action
from tenthousand.game.opening import Lineup, Setting
from tenthousand.refusal import Problem

# Well below the 1 MB that a NATS server takes by default.
MAX_BATCH_BYTES = 256 * 1024

T = TypeVar("T")


class OpenLobby(Struct, frozen=True, tag=True):
    table: str
    setting: Setting
    host: str
    bots: tuple[str, ...]


class OpenBriefing(Struct, frozen=True, tag=True):
    table: str
    lineup: Lineup


class Absences(Struct, frozen=True):
    """For how long a table's guests have had no connection to it, as far as a gateway knows."""

    by_guest_ms: dict[str, int]
    of_others_ms: int

    def ms(self, guest: str) -> int:
        return self.by_guest_ms.get(guest, self.of_others_ms)


class GuestCommand(Struct, frozen=True, omit_defaults=True, tag=True):
    table: str
    guest: str
    id: str
    body: bytes
    absences: Absences | None = None  # only `claim_host` needs them


class CheckHint(Struct, frozen=True, tag=True):
    """Refused unless the guest may have a hint for this decision, or with None for the open one."""

    table: str
    guest: str
    decision: int | None


class LogHint(Struct, frozen=True, tag=True):
    table: str
    guest: str
    decision: int


class ReadView(Struct, frozen=True, tag=True):
    table: str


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


Request = (
    OpenLobby
    | OpenBriefing
    | GuestCommand
    | CheckHint
    | LogHint
    | ReadView
    | ReadNames
    | Intervene
    | WakeUp
)


class Update(Struct, frozen=True, tag=True):
    """A table's view at `seq`, and the committed events that lead up to it, if any.

    `guest` and `command` name the command that this answers. If that command had been accepted
    before, `repeats` has the first and last `seq` of the events that it made then.
    """

    table: str
    seq: int
    events: list[bytes]
    view: bytes
    guest: str | None = None
    command: str | None = None
    repeats: tuple[int, int] | None = None
    renamed: bool = False  # it has no events, but its view may have a new name


class Refused(Struct, frozen=True, tag=True):
    problem: Problem


class Sender(Struct, frozen=True):
    """A process that asks. A gateway gets every update, so it needs no second copy as an answer."""

    inbox: str
    gets_updates: bool


class RequestBatch(Struct, frozen=True):
    sender: Sender
    requests: list[tuple[int, Request]]  # each with the number that its answer will have


class OwnerTimes(Struct, frozen=True, array_like=True):
    """Where a request's time went at its owner. They are lengths, so no two clocks are compared."""

    queued_s: float
    load_s: float
    decide_s: float
    commit_s: float


class Answer(Struct, frozen=True, array_like=True):
    inbox: str  # the sender's, or empty for a bot's move
    number: int
    result: Update | Refused
    times: OwnerTimes | None = None  # only for a guest's command


class Route(Struct, frozen=True):
    """The answer to a route lookup: a worker's subject, and the partitions that it holds."""

    subject: str
    partitions: list[int]


encode = msgspec.msgpack.Encoder().encode
decode_requests = msgspec.msgpack.Decoder(RequestBatch).decode
decode_answers = msgspec.msgpack.Decoder(list[Answer]).decode
decode_route = msgspec.msgpack.Decoder(Route).decode


def encode_batches(items: list[T], wrap: Callable[[list[T]], object] = list) -> Iterator[bytes]:
    """Encode the items as one message, or as several if one would be too large."""
    payload = encode(wrap(items))
    if len(payload) <= MAX_BATCH_BYTES or len(items) == 1:
        yield payload
    else:
        yield from encode_batches(items[: len(items) // 2], wrap)
        yield from encode_batches(items[len(items) // 2 :], wrap)
