"""The people at one table, who play game after game."""

import asyncio
import secrets
import time
from collections.abc import Sequence
from typing import NamedTuple

from tenthousand.client.address import Address
from tenthousand.runtime.tasks import wait
from tenthousand_cli.bench.line import RETRY_S, Frame, Line, Table, Turn, open_line
from tenthousand_cli.bench.load import BANK_FROM, Seen
from tenthousand_cli.bench.pace import Pace

KEEP_SEAT_S = 15  # a table that waits for the others still moves before its clock runs out


class Stages(NamedTuple):
    """The tables go through these together."""

    seated: asyncio.Barrier
    warm: asyncio.Event


class Party:
    def __init__(
        self, gateway: Address, tokens: Sequence[str], pace: Pace, stages: Stages, seen: Seen
    ) -> None:
        self.pace = pace
        self.table = ""
        self.tokens = tokens
        self._gateway = gateway
        self._stages = stages
        self._seen = seen
        self._sent_s: dict[int, float] | None = None  # by decision, while anybody watches

    async def play(self, table: str, watchers: int) -> None:
        """From a lobby in which the first token's guest is host. It never ends."""
        self.table = table
        while True:
            self._sent_s = {} if watchers else None
            async with asyncio.TaskGroup() as group:
                for _ in range(watchers):
                    group.create_task(self._watch(self.table))
                seats = [group.create_task(self._sit(seat)) for seat in range(len(self.tokens))]
            self.table = seats[0].result()
            self._seen.games += 1

    async def _sit(self, seat: int) -> str:
        """Play one game, and give the next table."""
        token, ready = self.tokens[seat], False
        async with open_line(self._gateway, self.table, token, self._seen) as (line, table):
            if seat == 0 and table.phase == "lobby":
                await self._stages.seated.wait()
                table = await self._command(line, {"type": "start"}) or table
            while table.rematch is None:
                answer = None
                if table.turn is not None and table.turn.seat == seat:
                    answer = await self._move(line, table.turn)
                elif table.phase == "briefing" and not ready:
                    ready, entropy = True, secrets.token_hex(16)
                    answer = await self._command(line, {"type": "ready", "entropy": entropy})
                elif table.phase == "ended" and seat == 0:
                    answer = await self._command(line, {"type": "rematch"})
                table = answer or await self._next_view(line)
            return table.rematch

    async def _move(self, line: Line, turn: Turn) -> Table | None:
        if self.pace.is_waiting and await wait(self._stages.warm, KEEP_SEAT_S):
            self.pace.begin()
        due_s = await self.pace.next_move()
        if self._sent_s is not None:
            self._sent_s[turn.decision] = due_s
        table = await self._command(line, _choice(turn))
        self.pace.moved()
        if table is not None:
            self._seen.moves += 1
            self._seen.waits_s.append(time.monotonic() - due_s)
        return table

    async def _command(self, line: Line, command: dict[str, object]) -> Table | None:
        """The view after it. If the table had moved on, the newest view, if any came."""
        command["id"], table = secrets.token_hex(8), None
        await line.send(command)
        while True:
            frame = await self._next_frame(line)
            table = frame.table or table
            if frame.command != command["id"]:
                continue
            if frame.code != "unavailable":
                return table
            await asyncio.sleep(RETRY_S)
            await line.send(command)

    async def _next_view(self, line: Line) -> Table:
        while (table := (await self._next_frame(line)).table) is None:
            pass
        return table

    async def _next_frame(self, line: Line) -> Frame:
        frame = await line.next_frame()
        for event in frame.events:
            if event.by != "person" and event.type in ("rolled", "banked"):
                self._seen.moves += 1
                self.pace.moved()
        self._seen.updates += any(event.type in ("rolled", "banked") for event in frame.events)
        return frame

    async def _watch(self, table_id: str) -> None:
        sent_s = self._sent_s
        assert sent_s is not None
        async with open_line(self._gateway, table_id, None, self._seen) as (line, table):
            while table.rematch is None:
                # A move follows the event that it answers, which this watcher saw last.
                decision, table = table.seq, (await line.next_frame()).table or table
                if decision in sent_s:
                    self._seen.watchers_waits_s.append(time.monotonic() - sent_s[decision])


def _choice(turn: Turn) -> dict[str, object]:
    if not turn.keeps:
        return {"type": "roll", "decision": turn.decision}
    keep = turn.keeps[-1]  # all that scores
    banks = keep.can_bank and turn.at_stake + keep.points >= BANK_FROM
    return {"type": "bank" if banks else "roll", "decision": turn.decision, "keep": keep.dice}
