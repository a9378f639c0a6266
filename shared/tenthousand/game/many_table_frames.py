"""The frames of the socket for many tables. Most are a table's own, with `table_id` added."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from tenthousand.game.commands import CommandId
from tenthousand.game.frames import (
    HeartbeatFrame,
    NoticeFrame,
    PresenceFrame,
    RefusedFrame,
    UpdateFrame,
)


class SocketHello(Struct, frozen=True):
    """A client's first frame. It needs `token` for commands, sealed tables and its guest's news."""

    type: Literal["hello"]
    token: str | None = None


class Follow(Struct, frozen=True, omit_defaults=True, tag_field="type", tag="follow"):
    """Follow a table, or follow it afresh. `after` and `hash` are as in a table's own hello.

    The answer is an `update` or a `refused`, whose `command` is this `id`. With `present` false,
    the guest does not count as connected to the table.
    """

    table_id: str
    after: Annotated[int, Meta(ge=0)] | None = None
    hash: str | None = None
    id: CommandId | None = None
    present: bool = True


class Unfollow(Struct, frozen=True, tag_field="type", tag="unfollow"):
    """Stop following a table. It gets no answer, and frames that were on their way still arrive."""

    table_id: str


class TableUpdateFrame(UpdateFrame, frozen=True, kw_only=True, tag="update"):
    """A table's new events, and the view after them.

    `command` is the `id` of the command or the `follow` that this answers, if any.
    """

    table_id: str


class TableRefusedFrame(RefusedFrame, frozen=True, kw_only=True, tag="refused"):
    """Why a command, a `follow` or the hello was refused. `table_id` is null if none was named.

    A table that the gateway stops serving is refused as if its `follow` had been: follow it again.
    """

    table_id: str | None


class TableHeartbeatFrame(HeartbeatFrame, frozen=True, kw_only=True, tag="heartbeat"):
    """Sent after 5 s of silence about a table, with the `seq` that it has reached.

    The socket's own has a null `table_id` and `seq` 0. It accepts the hello, and then comes after
    each 5 s with no frame at all.
    """

    table_id: str | None


class TablePresenceFrame(PresenceFrame, frozen=True, kw_only=True, tag="presence"):
    """The seats of a table whose guests have a connection, at any gateway."""

    table_id: str


class SocketNoticeFrame(NoticeFrame, frozen=True, kw_only=True, tag="notice"):
    """The operators' notice. If there is one, it is the first frame. It comes at each change."""

    table_id: None


class SeatedFrame(Struct, frozen=True, tag_field="type", tag="seated"):
    """The guest has a new seat: they opened or joined this table, or were matched or rematched."""

    table_id: str


class YourTurnFrame(Struct, frozen=True, tag_field="type", tag="your_turn"):
    """This table waits for the guest's move. It comes once a turn, and again after each hello."""

    table_id: str


SocketFrame = (
    TableUpdateFrame
    | TableRefusedFrame
    | TableHeartbeatFrame
    | TablePresenceFrame
    | SocketNoticeFrame
    | SeatedFrame
    | YourTurnFrame
)
