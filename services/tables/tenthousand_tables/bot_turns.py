"""Play a table's bots for as long as it is their turn. No bot can stall a table."""

import asyncio
import time

import msgspec
from nats.aio.client import Client

from tenthousand.bus import subjects
from tenthousand.bus.bots import BotRefused, play_reply
from tenthousand.bus.connection import tell
from tenthousand.game.state import State
from tenthousand.game.view import view_for_bots
from tenthousand.refusal import Problem, Refusal
from tenthousand.runtime.clock import Clock
from tenthousand.runtime.logs import log, log_about
from tenthousand.runtime.tasks import stopping
from tenthousand.strategy.levels import LEVELS
from tenthousand_tables.bot_requests import ask_bot
from tenthousand_tables.metrics import BOT_FALLBACKS
from tenthousand_tables.partition import Partition
from tenthousand_tables.recorder import Recorder
from tenthousand_tables.table import Slot


class BotTurns:
    def __init__(self, recorder: Recorder, nats: Client, clock: Clock) -> None:
        self._recorder = recorder
        self._nats = nats
        self._clock = clock

    def resume(self, partition: Partition, slot: Slot) -> None:
        if slot.table and slot.table.state.bot_to_move and not slot.bots_playing:
            slot.bots_playing = True
            partition.bot_turns.start(self._play(partition, slot))

    async def _play(self, partition: Partition, slot: Slot) -> None:
        log_about(table=slot.id)
        try:
            while slot.table and (bot := slot.table.state.bot_to_move) and not stopping():
                await self._move(partition, slot.table.state, bot)
        except Refusal as refusal:
            log.warning("bot_turn_put_off", error=str(refusal))  # until its wake-up
        finally:
            slot.bots_playing = False

    async def _move(self, partition: Partition, state: State, bot: str) -> None:
        paced_s = time.monotonic() + state.bot_pace_ms / 1000
        reply = await ask_bot(self._nats, bot, view_for_bots(state, self._clock()))
        await asyncio.sleep(paced_s - time.monotonic())
        async with partition.visit(state.id) as slot:
            if table := slot.table:
                await self._recorder.close_if_dice_are_known(partition, slot, table)
            if table and table.state.bot_to_move and table.state.decision == state.decision:
                outcome, problem = play_reply(
                    table.state, bot, reply, now_ms=self._clock(), seed=table.seed
                )
                await self._recorder.record(partition, slot, table, outcome)
                if problem is not None:
                    await self._tell_author(bot, state, problem)

    async def _tell_author(self, bot: str, state: State, problem: Problem) -> None:
        BOT_FALLBACKS.labels("built_in" if bot in LEVELS else "outside").inc()
        log.warning("bot_fallback", bot=bot, code=problem.code, detail=problem.detail)
        refused = BotRefused(state.id, state.decision, problem.code, problem.detail)
        await tell(self._nats, subjects.bot_refused(bot), msgspec.json.encode(refused))
