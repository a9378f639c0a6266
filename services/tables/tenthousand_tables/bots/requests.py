"""Ask a bot for its move over NATS, and tell it when the fallback has played in its place."""

import asyncio
import time
from contextlib import suppress

import msgspec
from nats.aio.client import Client
from nats.errors import Error as NatsError

from tenthousand.bus import subjects
from tenthousand.bus.bots import ANSWER_MS, BotRefused, BotRequest, late
from tenthousand.bus.connection import publish_or_drop
from tenthousand.game.state import State
from tenthousand.game.view import view_for_bots
from tenthousand.refusal import Problem
from tenthousand.runtime.clock import Clock
from tenthousand.runtime.logs import log
from tenthousand.strategy.levels import LEVELS
from tenthousand_tables.metrics import BOT_FALLBACKS
from tenthousand_tables.table import BotReply

RETRY_S = 0.2


async def ask_bot(nats: Client, clock: Clock, state: State) -> BotReply:
    """The reply of the bot that is to move, no sooner than the table's pace allows."""
    bot, paced_s = state.bot_to_move, time.monotonic() + state.bot_pace_ms / 1000
    assert bot is not None
    request = msgspec.json.encode(BotRequest(view_for_bots(state, clock())))
    reply = await _first_reply(nats, subjects.bot(bot), request)
    await asyncio.sleep(paced_s - time.monotonic())
    return BotReply(state.id, bot, state.decision, reply)


async def report_fallback(nats: Client, reply: BotReply, reason: Problem) -> None:
    table, bot, decision, _ = reply
    BOT_FALLBACKS.labels("built_in" if bot in LEVELS else "outside").inc()
    log.warning("bot_fallback", table=table, bot=bot, code=reason.code, detail=reason.detail)
    refused = BotRefused(table, decision, reason.code, reason.detail)
    await publish_or_drop(nats, subjects.bot_refused(bot), msgspec.json.encode(refused))


async def _first_reply(nats: Client, subject: str, request: bytes) -> bytes | Problem:
    """A request can be lost with its worker, so a second one is sent at half time."""
    attempts: list[asyncio.Task[bytes]] = []
    try:
        for _ in range(2):
            attempts.append(asyncio.create_task(_request(nats, subject, request)))
            done, _pending = await asyncio.wait(
                attempts, timeout=ANSWER_MS / 2000, return_when=asyncio.FIRST_COMPLETED
            )
            if done:
                return done.pop().result()
        return late()
    finally:
        for task in attempts:
            task.cancel()


async def _request(nats: Client, subject: str, request: bytes) -> bytes:
    while True:
        if nats.is_connected:
            with suppress(NatsError):  # nobody is listening, but a worker may be restarting
                return (await nats.request(subject, request, timeout=2 * ANSWER_MS / 1000)).data
        await asyncio.sleep(RETRY_S)
