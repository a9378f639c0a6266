"""The people at one table, who play game after game."""

import asyncio
import secrets
import time
from collections.abc import Sequence
from typing import NamedTuple

from tenthousand.client.address import Address
from tenthousand.runtime.fault import Fault
from tenthousand.runtime.tasks import wait
from tenthousand_cli.bench.connection import RETRY_S, Connection, Frame, Turn, open_connection
from tenthousand_cli.bench.load import BANK_FROM, Seen
from tenthousand_cli.bench.pace import Pace

COMMAND_TIMEOUT_S = 60
MAX_WARM_UP_WAIT_S = 15  # a table that waits longer would time out


class Stages(NamedTuple):
    """All the tables wait for each other at these two points."""

    seated: asyncio.Barrier
    warm: asyncio.Event


class Players:
    def __init__(
        self,
        gateway: Address,
        tokens: Sequence[str],
        pace: Pace,
        stages: Stages,
        seen: Seen,
        *,
        house_rules: bool = False,
    ) -> None:
        self.pace = pace
        self.table = ""
        self.tokens = tokens
        self._gateway = gateway
        self._stages = stages
        self._seen = seen
        self._house_rules = house_rules
        self._sent_s: dict[int, float] | None = None  # by decision, while anybody watches
        self._watched: dict[int, int] = {}  # the `seq` that each watcher has reached

    async def play(self, table: str, watchers: int) -> None:
        """Play game after game, starting in a lobby whose host has the first token."""
        self.table = table
        while True:
            self._sent_s = {} if watchers else None
            async with asyncio.TaskGroup() as group:
                for watcher in range(watchers):
                    group.create_task(self._watch(watcher))
                seats = [group.create_task(self._sit(seat)) for seat in range(len(self.tokens))]
            self.table = seats[0].result()
            self._seen.games += 1

    def watchers_overdue_s(self, now_s: float) -> list[float]:
        """For each watcher, the wait so far for each move that it has not seen."""
        sent_s = self._sent_s or {}
        return [now_s - sent_s[d] for seq in self._watched.values() for d in sent_s if d >= seq]

    async def _sit(self, seat: int) -> str:
        """Play one game, and give the next table."""
        token, ready = self.tokens[seat], False
        async with open_connection(self._gateway, self.table, token, self._seen) as connection:
            if seat == 0 and connection.view.phase == "lobby":
                await self._stages.seated.wait()
                await self._command(connection, seat, {"type": "start"})
            while (view := connection.view).rematch is None:
                if view.turn is not None and view.turn.seat == seat:
                    await self._move(connection, view.turn)
                elif view.phase == "briefing" and not ready:
                    ready, entropy = True, secrets.token_hex(16)
                    await self._command(connection, seat, {"type": "ready", "entropy": entropy})
                elif view.phase == "ended" and seat == 0:
                    await self._command(connection, seat, {"type": "rematch"})
                if connection.view is view:
                    await self._next_frame(connection, seat)
            return view.rematch

    async def _move(self, connection: Connection, turn: Turn) -> None:
        if self.pace.is_waiting and await wait(self._stages.warm, MAX_WARM_UP_WAIT_S):
            self.pace.begin()
        due_s = await self.pace.next_move()
        if self._sent_s is not None:
            self._sent_s[turn.decision] = due_s
        if await self._command(connection, turn.seat, _choice(turn)):
            self._seen.moves += 1
            self._seen.waits_s.append(time.monotonic() - due_s)
        self.pace.moved()

    async def _command(self, connection: Connection, seat: int, command: dict[str, object]) -> bool:
        """Send a command and wait for its answer. False means that it came too late."""
        command["id"] = secrets.token_hex(8)
        try:
            async with asyncio.timeout(COMMAND_TIMEOUT_S):
                await connection.send(command)
                while True:
                    frame = await self._next_frame(connection, seat)
                    if frame.command == command["id"]:
                        if frame.code != "unavailable":
                            return frame.table is not None
                        await asyncio.sleep(RETRY_S)
                        await connection.send(command)
        except TimeoutError:
            raise Fault(f"Table {self.table} took no command for {COMMAND_TIMEOUT_S} s.") from None

    async def _next_frame(self, connection: Connection, seat: int) -> Frame:
        frame = await connection.next_frame()
        for event in frame.events:
            if event.type in ("rolled", "banked"):
                self._seen.updates += 1
                if event.by != "person" and seat == 0:
                    self._seen.moves += 1
                    self._seen.bot_moves[self._house_rules] += 1
                    self._seen.fallbacks[self._house_rules] += event.by == "fallback"
                    self.pace.moved()
        return frame

    async def _watch(self, watcher: int) -> None:
        sent_s = self._sent_s
        assert sent_s is not None
        async with open_connection(self._gateway, self.table, None, self._seen) as connection:
            while connection.view.rematch is None:
                self._watched[watcher] = connection.view.seq
                for event in (await connection.next_frame()).events:
                    if event.seq - 1 in sent_s:  # a move comes right after its decision
                        self._seen.watchers_waits_s.append(time.monotonic() - sent_s[event.seq - 1])
        self._watched.pop(watcher, None)


def _choice(turn: Turn) -> dict[str, object]:
    if not turn.keeps:
        return {"type": "roll", "decision": turn.decision}
    keep = turn.keeps[-1]  # all that scores
    banks = keep.can_bank and turn.at_stake + keep.points >= BANK_FROM
    return {"type": "bank" if banks else "roll", "decision": turn.decision, "keep": keep.dice}
