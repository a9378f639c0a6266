"""A table over a WebSocket: commands in, updates out."""

import asyncio
import time
from contextlib import ExitStack, suppress
from typing import Annotated, Any, Literal

import msgspec
from litestar import WebSocket, websocket
from litestar.exceptions import WebSocketDisconnect
from litestar.params import FromPath
from msgspec import Meta, Raw

from tenthousand.bus.messages import GuestCommand, Update
from tenthousand.game.commands import parse_id
from tenthousand.game.view import SeatView
from tenthousand.refusal import PASSING, Problem, Refusal, parse
from tenthousand.runtime.tasks import background
from tenthousand.store.database import StoreFailed
from tenthousand_gateway import limits
from tenthousand_gateway.addresses import address_of
from tenthousand_gateway.backend import Backend, Given
from tenthousand_gateway.commands import pass_on
from tenthousand_gateway.follower import HEARTBEAT_S, Follower
from tenthousand_gateway.metrics import COMMAND_SECONDS, CONNECTIONS, REFUSALS
from tenthousand_gateway.presence import Room
from tenthousand_gateway.problems import LARGEST_BODY, TOO_LARGE, problem_of

TURNING_AWAY_S = 1

_REFUSED_FOR_GOOD = 1008
_RESTARTING = 1012
_TRY_AGAIN = 1013

Socket = WebSocket[Any, Any, Any]


class Hello(msgspec.Struct):
    type: Literal["hello"]
    token: str | None = None
    after: Annotated[int, Meta(ge=0)] | None = None


class _Seating(msgspec.Struct):
    seats: list[SeatView]


_hello = msgspec.json.Decoder(Hello)
_seating = msgspec.json.Decoder(_Seating)
_SEAT_EVENT = b'"type":"seat_'


@websocket("/v1/tables/{table:str}/socket")
async def table_socket(socket: Socket, table: FromPath[str], backend: Given) -> None:
    await socket.accept()
    with suppress(WebSocketDisconnect):
        try:
            with (
                await _take_place(socket, backend),
                CONNECTIONS.labels("socket").track_inprogress(),
            ):
                await _converse(socket, table, backend)
            code = _RESTARTING
        except (Refusal, StoreFailed) as error:
            problem = problem_of(error)
            await _refuse(socket, problem, None)
            code = _TRY_AGAIN if problem.code in PASSING else _REFUSED_FOR_GOOD
        with suppress(OSError, RuntimeError):  # the client may have gone first
            await socket.close(code)


async def _take_place(socket: Socket, backend: Backend) -> ExitStack:
    place = ExitStack()
    try:
        place.enter_context(backend.followers.place(address_of(socket)))
    except Refusal:
        # A client whose hello meets a closed socket may never read why.
        with suppress(TimeoutError):
            async with asyncio.timeout(TURNING_AWAY_S):
                await _receive(socket)
        raise
    return place


async def _converse(socket: Socket, table: str, backend: Backend) -> None:
    hello, guest = await _read_hello(socket), None
    with backend.requests.place(address_of(socket)):
        if hello.token is not None and not backend.seal.is_operator(hello.token):
            guest = (await backend.guests.identify(hello.token)).id
        await backend.seal.check(table, hello.token)
    async with backend.feeds.follow(table) as follower:
        await _Conversation(socket, backend, follower, guest).hold(hello.after)


class _Conversation:
    """Commands are taken one at a time, while updates keep flowing."""

    def __init__(
        self, socket: Socket, backend: Backend, follower: Follower, guest: str | None
    ) -> None:
        self._socket = socket
        self._backend = backend
        self._follower = follower
        self._guest = guest
        self._address = address_of(socket)
        self._allowance = backend.allowances.for_one_socket()
        self._sending = asyncio.Lock()
        self._sent_at_s = 0.0
        self._unanswered: str | None = None
        self._company_changed = asyncio.Event()

    async def hold(self, after: int | None) -> None:
        await self._send_update(await self._missed(after), None)
        presence, table = self._backend.presence, self._follower.table
        async with (
            presence.attend(table, self._guest, self._company_changed) as room,
            background(self._show_presence(room), self._take_commands()),
        ):
            while not self._follower.closed:
                await self._pass_on()

    async def _missed(self, after: int | None) -> list[bytes]:
        with self._backend.requests.place(self._address):
            return await self._follower.begin(after)

    async def _show_presence(self, room: Room) -> None:
        shown = None
        while True:
            self._company_changed.clear()
            async with self._sending:
                guests, seats = room.guests(), _seating.decode(self._follower.view).seats
                if (present := [seat.seat for seat in seats if seat.guest in guests]) != shown:
                    await _send(self._socket, {"type": "presence", "seats": (shown := present)})
            await self._company_changed.wait()

    async def _pass_on(self) -> None:
        update = await self._follower.next_update(self._sent_at_s + HEARTBEAT_S - time.monotonic())
        if update is not None:
            with suppress(StoreFailed):  # the sweep offers these events again
                await self._deliver(update)
        async with self._sending:
            if time.monotonic() >= self._sent_at_s + HEARTBEAT_S:
                self._sent_at_s = time.monotonic()
                await _send(self._socket, {"type": "heartbeat", "seq": self._follower.seq})

    async def _take_commands(self) -> None:
        while True:
            frame, command_id = await _receive(self._socket), None
            try:
                try:
                    command_id = _command_id(frame)
                finally:  # a frame that is no command counts too
                    self._allowance.spend(self._address)
            except Refusal as refusal:
                await _refuse(self._socket, refusal.problem, command_id)
                await asyncio.sleep(0)  # nothing above waits, so a flood would hold the loop
                continue
            self._unanswered = command_id
            try:
                await self._deliver(await self._ask(command_id, frame))
            except (Refusal, StoreFailed) as error:
                if self._unanswered is not None:
                    self._unanswered = None
                    await _refuse(self._socket, problem_of(error), command_id)

    async def _ask(self, command_id: str, frame: bytes) -> Update:
        if self._guest is None:
            raise Refusal("unauthenticated", "Say hello with a token to send commands.")
        command = GuestCommand(self._follower.table, self._guest, command_id, frame)
        with COMMAND_SECONDS.time(), self._backend.requests.place(self._address):
            return await pass_on(command, self._address, self._backend)

    async def _deliver(self, update: Update) -> None:
        """A command's update comes twice, as its reply and to all followers. The first answers."""
        async with self._sending:
            # With no events and no sender, it can only be a new name.
            renamed = not update.events and update.guest is None
            events = await self._follower.advance(update)
            if any(_SEAT_EVENT in line for line in events):
                self._company_changed.set()
            mine = self._guest is not None and update.guest == self._guest
            if mine and self._unanswered is not None and update.command == self._unanswered:
                self._unanswered = None
                await self._send_update(events, update.command)
            elif events or renamed:
                await self._send_update(events, None)

    async def _send_update(self, events: list[bytes], command: str | None) -> None:
        self._sent_at_s = time.monotonic()
        frame: dict[str, object] = {
            "type": "update",
            "events": [Raw(line) for line in events],
            "table": Raw(self._follower.view),
            "command": command,
        }
        await _send(self._socket, frame)


def _command_id(frame: bytes) -> str:
    if len(frame) > LARGEST_BODY:
        raise Refusal.of(TOO_LARGE)
    command_id = parse_id(frame)
    if command_id is None:
        raise Refusal("invalid", "A command on a socket needs an `id`.")
    return command_id


async def _read_hello(socket: Socket) -> Hello:
    try:
        async with asyncio.timeout(limits.HELLO_S):
            return parse(_hello, await _receive(socket))
    except TimeoutError:
        raise Refusal("invalid", f"Say hello within {limits.HELLO_S} s of connecting.") from None


async def _receive(socket: Socket) -> bytes:
    message = await socket.receive()
    if message["type"] != "websocket.receive":
        raise WebSocketDisconnect(detail="the client left")
    text = message.get("text")
    return text.encode() if text is not None else message.get("bytes") or b""


async def _refuse(socket: Socket, problem: Problem, command: str | None) -> None:
    REFUSALS.labels(problem.code).inc()
    await _send(socket, {"type": "refused", "command": command, **msgspec.to_builtins(problem)})


async def _send(socket: Socket, frame: dict[str, object]) -> None:
    try:
        await socket.send_text(msgspec.json.encode(frame).decode())
    except (OSError, RuntimeError):
        raise WebSocketDisconnect(detail="the client left") from None
