"""Find out which outside bots are connected, without sending them anything.

A bot on NATS expects only requests for moves, so it cannot be pinged. But each NATS server lists
its connections' subscriptions when asked, and that covers every bot, in any language. A gateway
subscribes for each bot on a socket, so those are in the list too.

NATS 2.9 stops giving that list once it has reloaded its users, and no server lists the clients of
a leaf node. So gateways and `tenk bot` also announce the bots that they serve.
"""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import msgspec
from msgspec import Struct
from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.errors import Error as NatsError

from tenthousand.bus import subjects
from tenthousand.bus.connection import publish_or_drop
from tenthousand.game.identifiers import BOT_NAME

ANNOUNCE_INTERVAL_S = 1
ANNOUNCEMENT_LASTS_S = 2.5
ANSWER_TIMEOUT_S = 1  # for the first server, and for any that answered last time
NEW_SERVER_TIMEOUT_S = 0.1

_LIST_CONNECTIONS = "$SYS.REQ.ACCOUNT.PING.CONNZ"
_WITH_BOTS = msgspec.json.encode({"subscriptions": True, "filter_subject": subjects.bot("*")})


class _Connection(Struct):
    subscriptions_list: list[str] = []


class _ServersList(Struct):
    server_id: str
    connections: list[_Connection] | None = None


class _Answer(Struct):
    data: _ServersList


async def announce(nats: Client, name: str) -> None:
    """Call this every `ANNOUNCE_INTERVAL_S` while the bot is connected."""
    await publish_or_drop(nats, subjects.bot_online(name))


class OnlineBots:
    def __init__(self, nats: Client) -> None:
        self._nats = nats
        self._announced_s: dict[str, float] = {}
        self._servers: set[str] = set()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        subscription = await self._nats.subscribe(subjects.bot_online("*"), cb=self._on_announced)
        yield
        with suppress(NatsError):
            await subscription.unsubscribe()

    def announced(self) -> set[str]:
        since_s = time.monotonic() - ANNOUNCEMENT_LASTS_S
        self._announced_s = {name: s for name, s in self._announced_s.items() if s > since_s}
        return set(self._announced_s)

    async def subscribed(self) -> set[str] | None:
        """None if no server gives its list."""
        lists: dict[str, list[_Connection]] = {}
        with suppress(NatsError):
            inbox = await self._nats.subscribe(self._nats.new_inbox())
            try:
                await self._nats.publish(_LIST_CONNECTIONS, _WITH_BOTS, inbox.subject)
                while True:
                    is_awaited = not lists or self._servers - lists.keys()
                    timeout_s = ANSWER_TIMEOUT_S if is_awaited else NEW_SERVER_TIMEOUT_S
                    message = await inbox.next_msg(timeout_s)
                    answer = msgspec.json.decode(message.data, type=_Answer)
                    lists[answer.data.server_id] = answer.data.connections or []
            except msgspec.DecodeError:  # "no responders" is empty, and an error has no `data`
                return None
            finally:
                await inbox.unsubscribe()
        self._servers = set(lists)
        heard = (s for each in lists.values() for one in each for s in one.subscriptions_list)
        return set(filter(None, map(_bot_on, heard))) if lists else None

    async def _on_announced(self, message: Msg) -> None:
        # A stream's reader can make JetStream send an answer here, but never an empty one.
        is_empty = not (message.data or message.headers)
        if is_empty and BOT_NAME.fullmatch(name := message.subject.rpartition(".")[2]):
            self._announced_s[name] = time.monotonic()


def _bot_on(subject: str) -> str | None:
    name = subject.rpartition(".")[2]
    return name if BOT_NAME.fullmatch(name) and subject == subjects.bot(name) else None
