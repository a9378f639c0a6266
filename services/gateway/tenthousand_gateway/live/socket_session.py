"""What passes between a client and one table after its hello: commands in, updates out.

A table's socket is one such session, and a socket for many tables has one for each. A stream of
frames is a session whose transport never receives a command.
"""

import asyncio
import re
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from typing import NamedTuple, Protocol

import msgspec
from msgspec import Raw

from tenthousand.bus.messages import GuestCommand, Update
from tenthousand.game.frames import (
    HeartbeatFrame,
    Hello,
    NoticeFrame,
    PresenceFrame,
    RefusedFrame,
    UpdateOf,
)
from tenthousand.game.notice import NO_NOTICE
from tenthousand.game.view import SeatView
from tenthousand.refusal import PASSING, Problem, Refusal
from tenthousand.runtime.tasks import background
from tenthousand.store.database import StoreFailed
from tenthousand_gateway.live.commands import send_to_owner
from tenthousand_gateway.live.fan_out import HEARTBEAT_S, Follower
from tenthousand_gateway.live.presence import Room
from tenthousand_gateway.live.services import Live
from tenthousand_gateway.metrics import COMMAND_SECONDS, REFUSALS
from tenthousand_gateway.problems import problem_of


class SentCommand(NamedTuple):
    id: str
    body: bytes
    slot: Callable[[str], AbstractContextManager[None]]  # counts it as in flight, for an address


class Sender(Protocol):
    async def send(self, frame: msgspec.Struct) -> None:
        """This waits for a slow client, and does nothing if the client has gone."""


class Transport(Sender, Protocol):
    async def receive(self) -> SentCommand | None:
        """The client's next command, or None once the session is to end."""


class _Seats(msgspec.Struct):
    seats: list[SeatView]
    phase: str
    host: int | None


_decode_seats = msgspec.json.Decoder(_Seats).decode
_CHANGES_PRESENCE = re.compile(rb'"type":"(seat_|host_changed|briefing_started|table_closed)')


async def run_session(
    transport: Transport,
    hello: Hello,
    address: str,
    table: str,
    live: Live,
    *,
    answering: str | None = None,
    is_present: bool = True,
) -> None:
    """Serve the table until the client goes, or is to go elsewhere. A refused hello raises.

    The first update has `answering` as its `command`.
    """
    live.rate_limits.reads.spend(address)
    # A player's hello is play, so that readers cannot keep them from returning to their game.
    queue = live.queues.play if hello.token else live.queues.reads
    with live.reconnections.waiting(hello.after), queue.slot(address):
        guest = await live.access.optional_guest(hello.token)
        await live.access.check_table(table, hello.token)
    with live.fan_out.follow(table, is_player=guest is not None) as follower:
        with live.reconnections.waiting(hello.after), queue.slot(address):
            missed = await follower.start(hello.after, hello.hash)
        live.rate_limits.charge_for_events(address, follower.seq)
        with queue.in_postgres():
            session = SocketSession(transport, address, live, follower, guest)
            await session.run(missed, answering, is_present=is_present)


async def refuse_hello(
    sender: Sender, problem: Problem, live: Live, answering: str | None = None
) -> None:
    if problem.code in PASSING:
        live.reconnections.note()
    await send_refusal(sender, problem, answering)


async def send_refusal(sender: Sender, problem: Problem, command: str | None) -> None:
    REFUSALS.labels(problem.code).inc()
    await sender.send(RefusedFrame.of(problem, command))


async def ask_owner(
    command: SentCommand, table: str, guest: str | None, address: str, live: Live
) -> Update:
    if guest is None:
        raise Refusal("unauthenticated", "Say hello with a token to send commands.")
    asked_s = time.monotonic()
    try:
        request = GuestCommand(table, guest, command.id, command.body)
        with command.slot(address):
            return await send_to_owner(request, address, live)
    finally:
        COMMAND_SECONDS.observe(time.monotonic() - asked_s)


class SocketSession:
    """Commands are taken one at a time, while updates keep flowing."""

    def __init__(
        self, transport: Transport, address: str, live: Live, follower: Follower, guest: str | None
    ) -> None:
        self._transport = transport
        self._address = address
        self._live = live
        self._follower = follower
        self._guest = guest
        self._delivering = asyncio.Lock()
        self._sent_at_s = 0.0
        self._ended = asyncio.Event()
        self._news = asyncio.Event()  # set when presence or the notice may have changed

    async def run(self, missed: list[bytes], answering: str | None, *, is_present: bool) -> None:
        await self._send_update(b",".join(missed), answering)
        missed.clear()  # the caller would otherwise keep a whole log for the life of the socket
        table, guest = self._follower.table, self._guest if is_present else None
        async with (
            self._live.presence.join(table, guest, self._news) as room,
            background(
                self._read_commands(),
                self._send_updates(),
                self._send_presence_and_notice(room),
                self._send_heartbeats(),
            ),
        ):
            await self._ended.wait()

    async def _read_commands(self) -> None:
        while (command := await self._transport.receive()) is not None:
            try:
                await self._deliver(await self._ask_owner(command), command.id)
            except (Refusal, StoreFailed) as error:
                await send_refusal(self._transport, problem_of(error), command.id)
        self._follower.close()

    async def _ask_owner(self, command: SentCommand) -> Update:
        follower, guest = self._follower, self._guest
        follower.pending_command = None if guest is None else (guest, command.id)
        try:
            return await ask_owner(command, follower.table, guest, self._address, self._live)
        finally:
            follower.pending_command = None

    async def _send_updates(self) -> None:
        while update := await self._follower.next_update():
            with suppress(StoreFailed):  # the sweep offers these events again
                await self._deliver(update, None)
        self._ended.set()

    async def _deliver(self, update: Update, command_id: str | None) -> None:
        """Send the events that are new to the client. A command is answered even with none."""
        async with self._delivering:
            events = b",".join(await self._follower.advance(update))
            if _CHANGES_PRESENCE.search(events):
                self._news.set()
            if events or update.renamed or command_id is not None:
                await self._send_update(events, command_id)

    async def _send_update(self, events: bytes, command: str | None) -> None:
        self._sent_at_s = time.monotonic()
        # The owner has already encoded the events and the view, once for all followers.
        frame = UpdateOf([Raw(events)] if events else [], Raw(self._follower.view), command)
        await self._transport.send(frame)

    async def _send_presence_and_notice(self, room: Room) -> None:
        shown, notices, notice = None, self._live.notices, NO_NOTICE
        with notices.watch(self._news):
            while True:
                self._news.clear()
                if notices.current != notice:
                    notice = notices.current
                    await self._transport.send(NoticeFrame(notice.message, notice.closed))
                if (frame := self._presence_frame(room.guests())) != shown:
                    await self._transport.send(shown := frame)
                await self._news.wait()

    def _presence_frame(self, guests: set[str]) -> PresenceFrame:
        view = _decode_seats(self._follower.view)
        present = [seat.seat for seat in view.seats if seat.guest in guests]
        host = next((seat.guest for seat in view.seats if seat.seat == view.host), None)
        if view.phase != "lobby" or host is None or host in guests:
            return PresenceFrame(present)
        return PresenceFrame(
            present, self._live.presence.claim_host_from(self._follower.table, host)
        )

    async def _send_heartbeats(self) -> None:
        while True:
            sent_at_s = self._sent_at_s
            await asyncio.sleep(sent_at_s + HEARTBEAT_S - time.monotonic())
            if self._sent_at_s == sent_at_s:
                self._sent_at_s = time.monotonic()
                await self._transport.send(HeartbeatFrame(self._follower.seq))
