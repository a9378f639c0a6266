"""One client's socket. It reads only what the load needs, and never hides a break by resuming."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import msgspec
from msgspec import Struct
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import WebSocketException

from tenthousand.client.address import Address
from tenthousand.game.view import KeepView
from tenthousand.runtime.fault import Fault
from tenthousand_cli.bench.load import LastSeen, Seen

OPEN_TIMEOUT_S = 20
RETRY_S = 0.5
# `stale` and `wrong_phase` come when a turn has timed out.
_EXPECTED_REFUSALS = ("unavailable", "stale", "wrong_phase")
_LIMITED = "Run its gateways with TENK_RATE_LIMITS=off, since all this load has one address."


class Event(Struct, gc=False):
    seq: int
    hash: str
    type: str
    by: str = "person"


class Turn(Struct, gc=False):
    seat: int
    decision: int
    at_stake: int
    keeps: list[KeepView]


class Table(Struct, gc=False):
    seq: int
    phase: str
    turn: Turn | None
    rematch: str | None


class Frame(Struct, gc=False):
    type: str
    command: str | None = None
    events: list[Event] = []
    table: Table | None = None
    code: str = ""
    detail: str = ""


_frame = msgspec.json.Decoder(Frame)


class Connection:
    def __init__(self, socket: ClientConnection, table: str, seen: Seen) -> None:
        self._socket = socket
        self._table = table
        self._seen = seen
        self.view = Table(0, "", None, None)

    async def send(self, frame: dict[str, object]) -> None:
        await self._socket.send(msgspec.json.encode(frame), text=True)

    async def next_frame(self) -> Frame:
        """The next update or refusal."""
        while True:
            frame = _frame.decode(await self._socket.recv(decode=False))
            if frame.table is not None:
                self._follow(frame.events, frame.table)
                return frame
            if frame.type == "refused":
                if frame.code not in _EXPECTED_REFUSALS:
                    raise refused(frame.code, frame.detail)
                self._seen.refusals += 1
                return frame

    def _follow(self, events: list[Event], view: Table) -> None:
        seq = self.view.seq
        for event in events:
            self._seen.gaps += event.seq != seq + 1
            seq = event.seq
        self._seen.gaps += view.seq != seq
        self.view = view
        last = self._seen.logs.get(self._table)
        if events and (last is None or last.seq < events[-1].seq):
            self._seen.logs[self._table] = LastSeen(events[-1].seq, events[-1].hash)


def refused(code: str, detail: str) -> Fault:
    advice = f" {_LIMITED}" if code == "rate_limited" else ""
    return Fault(f"The service refused the load: {detail}{advice}")


@asynccontextmanager
async def open_connection(
    gateway: Address, table: str, token: str | None, seen: Seen
) -> AsyncIterator[Connection]:
    """Connect and read the first view. If the gateway is too busy, try again for a while."""
    give_up_s = time.monotonic() + OPEN_TIMEOUT_S
    try:
        while True:
            async with connect(
                f"ws{gateway.url.removeprefix('http')}/v1/tables/{table}/socket",
                proxy=None if gateway.is_local else True,
                compression=None,
                ping_interval=None,
                open_timeout=OPEN_TIMEOUT_S,
                close_timeout=1,
                max_queue=None,
            ) as socket:
                connection = Connection(socket, table, seen)
                await connection.send({"type": "hello", "token": token, "after": 0})
                async with asyncio.timeout(OPEN_TIMEOUT_S):  # `wait_for` can swallow the run's end
                    first = await connection.next_frame()
                if first.table is not None:
                    yield connection
                    return
            if time.monotonic() > give_up_s:
                raise refused(first.code, first.detail)
            await asyncio.sleep(RETRY_S)
    except (OSError, WebSocketException) as error:
        raise Fault(f"A socket of table {table} broke: {str(error) or 'no answer'}") from None
