"""Play a table's bots for as long as it is their turn. No bot can stall a table."""

import asyncio
import time

from nats.aio.client import Client

from tenthousand.game.decide import bot_move
from tenthousand.game.draft import Outcome
from tenthousand.game.moves import Mover
from tenthousand.game.state import State
from tenthousand.game.view import view_for_bots
from tenthousand.refusal import Refusal
from tenthousand.runtime.clock import Clock
from tenthousand.runtime.logs import log
from tenthousand.runtime.tasks import stopping
from tenthousand.strategy.levels import FALLBACK, LEVELS
from tenthousand_tables.bot_requests import BotAnswer, ask_bot
from tenthousand_tables.partition import Partition
from tenthousand_tables.recorder import Recorder
from tenthousand_tables.table import Slot, Table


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
        try:
            while slot.table and (bot := slot.table.state.bot_to_move) and not stopping():
                await self._move(partition, slot.table.state, bot)
        except Refusal as refusal:
            log.warning("bot_turn_put_off", table=slot.id, error=str(refusal))  # until its wake-up
        finally:
            slot.bots_playing = False

    async def _move(self, partition: Partition, state: State, bot: str) -> None:
        paced_s = time.monotonic() + state.bot_pace_ms / 1000
        answer: BotAnswer | Refusal
        try:
            answer = await ask_bot(self._nats, bot, view_for_bots(state, self._clock()))
        except Refusal as refusal:
            answer = refusal
        await asyncio.sleep(paced_s - time.monotonic())
        async with partition.visit(state.id) as slot:
            table = slot.table
            if table and table.state.bot_to_move and table.state.decision == state.decision:
                await self._recorder.record(partition, slot, table, self._judge(table, bot, answer))

    def _judge(self, table: Table, bot: str, answer: BotAnswer | Refusal) -> Outcome:
        state, now_ms = table.state, self._clock()
        assert state.turn is not None
        seat = state.turn.seat
        if isinstance(answer, BotAnswer):
            mover = Mover(seat=seat, by="bot", bot=bot, bot_version=answer.version)
            try:
                return bot_move(state, answer.move, mover, now_ms=now_ms, seed=table.seed)
            except Refusal as refusal:
                answer = refusal
        log.warning("bot_fallback", table=state.id, bot=bot, code=answer.code, detail=str(answer))
        level = LEVELS[FALLBACK]
        move = level.choose(view_for_bots(state, now_ms))
        mover = Mover(seat=seat, by="fallback", bot=FALLBACK, bot_version=level.version)
        return bot_move(state, move, mover, now_ms=now_ms, seed=table.seed)
