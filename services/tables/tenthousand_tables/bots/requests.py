"""Ask a bot for its move over NATS, and tell it when the fallback has played in its place."""

import asyncio
import time

import msgspec
from nats.aio.client import Client

from tenthousand.bus import subjects
from tenthousand.bus.bot_workers import first_reply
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


async def ask_bot(nats: Client, clock: Clock, state: State) -> BotReply:
    """The reply of the bot that is to move, no sooner than the table's pace allows."""
    bot, paced_s = state.bot_to_move, time.monotonic() + state.bot_pace_ms / 1000
    assert bot is not None
    request = msgspec.json.encode(BotRequest(view_for_bots(state, clock())))
    subject, limit_s = subjects.bot(bot), ANSWER_MS / 1000
    reply = await first_reply(nats, subject, request, timeout_s=limit_s, retry_for_s=limit_s)
    await asyncio.sleep(paced_s - time.monotonic())
    return BotReply(state.id, bot, state.decision, late() if reply is None else reply)


async def report_fallback(nats: Client, reply: BotReply, reason: Problem) -> None:
    table, bot, decision, _ = reply
    BOT_FALLBACKS.labels("built_in" if bot in LEVELS else "outside").inc()
    log.warning("bot_fallback", table=table, bot=bot, code=reason.code, detail=reason.detail)
    refused = BotRefused(table, decision, reason.code, reason.detail)
    await publish_or_drop(nats, subjects.bot_refused(bot), msgspec.json.encode(refused))
