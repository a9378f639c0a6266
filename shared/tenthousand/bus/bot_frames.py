"""The frames of the bots' socket, which carries the exchange of `bus/bots.py`."""

from typing import Generic, Literal, TypeVar

from msgspec import Struct

from tenthousand.bus.bots import BotRefused
from tenthousand.game.view import View

V = TypeVar("V")


class BotHello(Struct, frozen=True):
    """A bot's first frame, with the token from `tenk admin bot token`."""

    type: Literal["hello"]
    token: str


class BotHeartbeatFrame(Struct, frozen=True, tag_field="type", tag="heartbeat"):
    """The first one accepts the hello, and names the bot. Another follows each 5 s of silence."""

    bot: str


class RequestOf(Struct, Generic[V], frozen=True, tag_field="type", tag="request"):
    """With `msgspec.Raw`, a view that is already JSON passes through."""

    id: str
    table: V


class BotRequestFrame(RequestOf[View], frozen=True, tag="request"):
    """A request for one move. Answer with a move that has this `id`.

    In the view, `code` and each `guest` and `name` are null.
    """


class BotFallbackFrame(BotRefused, frozen=True, tag_field="type", tag="fallback"):
    """Why Medium's move was played in the bot's place. Every copy of the bot gets it."""
