"""The frames of a table's socket."""

from typing import Annotated, Generic, Literal, TypeVar

from msgspec import Meta, Struct

from tenthousand.game.events import Event
from tenthousand.game.notice import Notice
from tenthousand.game.view import View
from tenthousand.refusal import Problem

E = TypeVar("E")
V = TypeVar("V")


class Hello(Struct, frozen=True):
    """A client's first frame. It needs `token` to send commands or to see a sealed table.

    `after` is the last `seq` that the client has. Without `after`, no past events are sent.
    `hash` is that event's hash. The hello is refused if the table's own event has another.
    """

    # This is a field and not a msgspec tag, since a tag is optional when only one type is decoded.
    type: Literal["hello"]
    token: str | None = None
    after: Annotated[int, Meta(ge=0)] | None = None
    hash: str | None = None


class UpdateOf(Struct, Generic[E, V], frozen=True, tag_field="type", tag="update"):
    """With `msgspec.Raw` for both, events and a view that are already JSON pass through."""

    events: list[E]
    table: V
    command: str | None


class UpdateFrame(UpdateOf[Event, View], frozen=True, tag="update"):
    """New events, and the view after them. An update with no events may bring a guest's new name.

    On the socket that sent the command, `command` is that command's id. Otherwise it is null.
    """


class RefusedFrame(Struct, frozen=True, omit_defaults=True, tag_field="type", tag="refused"):
    """Why a command was refused. `command` is null for a hello, or a frame with no readable id."""

    command: str | None
    code: str
    detail: str
    missing: int | None = None
    retry_after_ms: int | None = None

    @classmethod
    def of(cls, problem: Problem, command: str | None) -> "RefusedFrame":
        return cls(command, problem.code, problem.detail, problem.missing, problem.retry_after_ms)


class HeartbeatFrame(Struct, frozen=True, tag_field="type", tag="heartbeat"):
    """Sent after 5 s of silence, with the `seq` that this socket has reached."""

    seq: int


class PresenceFrame(Struct, frozen=True, omit_defaults=True, tag_field="type", tag="presence"):
    """The seats whose guests have a connection, at any gateway. It is not in the log.

    In a lobby whose host has none, `claim_host_from` is the earliest time for `claim_host`.
    """

    seats: list[int]
    claim_host_from: str | None = None


class NoticeFrame(Notice, frozen=True, tag_field="type", tag="notice"):
    """The operators' notice. If there is one, it comes before the first `presence` frame.

    It comes again whenever it changes.
    """


Frame = UpdateFrame | RefusedFrame | HeartbeatFrame | PresenceFrame | NoticeFrame
