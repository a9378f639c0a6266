"""Answer requests for moves. Workers keep nothing, so any number of them can share the work."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

import msgspec
from nats.aio.client import Client
from nats.aio.msg import Msg

from tenthousand.bus import subjects
from tenthousand.bus.broker import Broker
from tenthousand.bus.connection import tell
from tenthousand.bus.messages import BotRequest
from tenthousand.runtime.clock import Clock
from tenthousand.runtime.settings import Settings
from tenthousand.strategy.levels import LEVELS, Level

_request = msgspec.json.Decoder(BotRequest)


@asynccontextmanager
async def serve(settings: Settings, _: Clock) -> AsyncIterator[None]:
    broker = Broker(settings, "bots")
    async with broker.running():
        for name, level in LEVELS.items():
            handler = partial(_answer, broker.nats, level)
            await broker.subscriber(subjects.built_in_bot(name), handler, queue=name).start()
        await broker.answer_pings()
        yield


async def _answer(nats: Client, level: Level, message: Msg) -> None:
    move = level.choose(_request.decode(message.data).table)
    reply = {**msgspec.to_builtins(move), "version": level.version}
    await tell(nats, message.reply, msgspec.json.encode(reply))
