"""What passes on a table's socket after its hello: commands in, updates out."""

import asyncio
import time
from contextlib import suppress

import msgspec
from litestar.exceptions import WebSocketDisconnect
from msgspec import Raw

from tenthousand.bus.messages import GuestCommand, Update
from tenthousand.game.commands import parse_id
from tenthousand.game.frames import Frame, HeartbeatFrame, PresenceFrame, RefusedFrame, UpdateOf
from tenthousand.game.view import SeatView
from tenthousand.refusal import Problem, Refusal
from tenthousand.runtime.tasks import background
from tenthousand.store.database import StoreFailed
from tenthousand_gateway.live.commands import pass_on
from tenthousand_gateway.live.follower import HEARTBEAT_S, Follower
from tenthousand_gateway.live.presence import Room
from tenthousand_gateway.live.services import Live
from tenthousand_gateway.live.wire import Wire
from tenthousand_gateway.metrics import COMMAND_SECONDS, REFUSALS
from tenthousand_gateway.problems import MAX_BODY_BYTES, TOO_LARGE, problem_of


class _Seating(msgspec.Struct):
    seats: list[SeatView]


_seating = msgspec.json.Decoder(_Seating)
_EARLY_S = 0.01  # a timer can fire a moment before its time
_SEAT_EVENT = b'"type":"seat_'
_encode = msgspec.json.Encoder().encode


class Conversation:
    """Commands are taken one at a time, while updates keep flowing."""

    def __init__(
        self, wire: Wire, address: str, live: Live, follower: Follower, guest: str | None
    ) -> None:
        self._wire = wire
        self._address = address
        self._live = live
        self._follower = follower
        self._guest = guest
        self._rate_limit = live.rate_limits.for_one_socket()
        self._catching_up = asyncio.Lock()
        self._sent_at_s = 0.0
        self._heartbeat: asyncio.TimerHandle
        self._unanswered: str | None = None
        self._company_changed = asyncio.Event()

    async def hold(self, after: int | None) -> None:
        with self._live.requests.slot(self._address):
            self._send_update(b",".join(await self._follower.begin(after)), None)
        presence, table = self._live.presence, self._follower.table
        self._beat()
        self._follower.shortcut = self._deliver_now
        try:
            async with (
                presence.attend(table, self._guest, self._company_changed) as room,
                background(self._show_presence(room), self._take_commands()),
            ):
                await self._pass_on()
        finally:
            self._follower.shortcut = None
            self._heartbeat.cancel()

    async def _show_presence(self, room: Room) -> None:
        shown = None
        while True:
            await self._wire.writable.wait()
            self._company_changed.clear()
            guests, seats = room.guests(), _seating.decode(self._follower.view).seats
            if (present := [seat.seat for seat in seats if seat.guest in guests]) != shown:
                await send(self._wire, PresenceFrame(shown := present))
            await self._company_changed.wait()

    async def _pass_on(self) -> None:
        while (update := await self._follower.next_update()) is not None:
            with suppress(StoreFailed):  # the sweep offers these events again
                await self._deliver(update)

    def _beat(self) -> None:
        """A bare timer, since most sockets wake for this more often than for a move."""
        if time.monotonic() >= self._sent_at_s + HEARTBEAT_S - _EARLY_S:
            self._sent_at_s = time.monotonic()
            if self._wire.writable.is_set():
                self._wire.write_text(_encode(HeartbeatFrame(self._follower.seq)))
        due_in_s = self._sent_at_s + HEARTBEAT_S - time.monotonic()
        self._heartbeat = asyncio.get_running_loop().call_later(due_in_s, self._beat)

    async def _take_commands(self) -> None:
        # Not raised further: a task group would tie the error and its frames into a cycle.
        with suppress(WebSocketDisconnect):
            while True:
                await self._take_command(await self._wire.receive_frame())
        self._follower.close()

    async def _take_command(self, frame: bytes) -> None:
        command_id = None
        try:
            try:
                command_id = _command_id(frame)
            finally:  # a frame that is no command counts too
                self._rate_limit.spend(self._address)
        except Refusal as refusal:
            await refuse(self._wire, refusal.problem, command_id)
            await asyncio.sleep(0)  # nothing above waits, so a flood would hold the loop
            return
        self._unanswered = command_id
        try:
            await self._deliver(await self._ask(command_id, frame))
        except (Refusal, StoreFailed) as error:
            if self._unanswered is not None:
                self._unanswered = None
                await refuse(self._wire, problem_of(error), command_id)

    async def _ask(self, command_id: str, frame: bytes) -> Update:
        if self._guest is None:
            raise Refusal("unauthenticated", "Say hello with a token to send commands.")
        command = GuestCommand(self._follower.table, self._guest, command_id, frame)
        asked_s = time.monotonic()
        try:
            with self._live.requests.address_slot(self._address):
                return await pass_on(command, self._address, self._live)
        finally:
            COMMAND_SECONDS.observe(time.monotonic() - asked_s)

    async def _deliver(self, update: Update) -> None:
        if not self._deliver_now(update):
            async with self._catching_up:
                await self._wire.writable.wait()
                self._show(update, await self._follower.advance(update))

    def _deliver_now(self, update: Update) -> bool:
        """False if it has to wait, for the client or for the events before it."""
        waits = self._catching_up.locked() or not self._wire.writable.is_set()
        if waits or self._follower.leaves_a_gap(update):
            return False
        self._show(update, self._follower.step(update))
        return True

    def _show(self, update: Update, lines: list[bytes]) -> None:
        """A command's update comes twice, as its answer and to all followers. The first answers."""
        events = b",".join(lines)
        if _SEAT_EVENT in events:
            self._company_changed.set()
        answers = self._unanswered is not None and update.command == self._unanswered
        if answers and update.guest == self._guest:
            self._unanswered = None
            self._send_update(events, update.command)
        elif events or (not update.events and update.guest is None):  # the last is a new name
            self._send_update(events, None)

    def _send_update(self, events: bytes, command: str | None) -> None:
        self._sent_at_s = time.monotonic()
        # The owner has encoded the events and the view, once for everybody.
        frame = UpdateOf([Raw(events)] if events else [], Raw(self._follower.view), command)
        self._wire.write_text(_encode(frame))


def _command_id(frame: bytes) -> str:
    if len(frame) > MAX_BODY_BYTES:
        raise Refusal.of(TOO_LARGE)
    command_id = parse_id(frame)
    if command_id is None:
        raise Refusal("invalid", "A command on a socket needs an `id`.")
    return command_id


async def refuse(wire: Wire, problem: Problem, command: str | None) -> None:
    REFUSALS.labels(problem.code).inc()
    await send(wire, RefusedFrame.of(problem, command))


async def send(wire: Wire, frame: Frame) -> None:
    await wire.writable.wait()
    wire.write_text(_encode(frame))
