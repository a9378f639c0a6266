"""Answer a table's request for a built-in level's move."""

import asyncio

import msgspec
from nats.aio.client import Client
from nats.aio.msg import Msg

from tenthousand.bus.bots import BotRequest, BotSignature
from tenthousand.bus.connection import tell
from tenthousand.runtime.logs import log, log_about
from tenthousand.strategy.expert import Expert, every_level
from tenthousand.strategy.levels import VERSIONS, move_of
from tenthousand_bots.metrics import MOVE_SECONDS

_request = msgspec.json.Decoder(BotRequest)


async def answer_with_move(nats: Client, expert: Expert, level: str, message: Msg) -> None:
    view = _request.decode(message.data).table
    log_about(table=view.id)
    with MOVE_SECONDS.labels(level).time():
        move = move_of(every_level(expert)[level], view)
    log.debug("bot_moved", bot=level, decision=move.decision)
    solved_table = expert.outlook(view.rules).solved.id if level == "expert" else None
    signature = BotSignature(VERSIONS[level], solved_table)
    reply = {**msgspec.to_builtins(move), **msgspec.to_builtins(signature)}
    await tell(nats, message.reply, msgspec.json.encode(reply))
    # A subscriber with a backlog never waits, so the other levels would not get a word in.
    await asyncio.sleep(0)
