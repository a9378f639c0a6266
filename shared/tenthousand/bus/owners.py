"""Send a request to the worker that owns its table, and wait for the answer.

Requests are queued, and one task sends each worker its queued requests as one batch. A quiet
process sends batches of one at once, and a busy process sends large batches.

Every request is safe to repeat, so a lost message or a worker's restart only delays it.
"""

import asyncio
import itertools
import time
import zlib
from collections import defaultdict, deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial

from nats.aio.client import Client
from nats.aio.msg import Msg

from tenthousand.bus import messages, subjects
from tenthousand.bus.connection import publish_or_drop
from tenthousand.bus.messages import (
    OwnerTimes,
    Refused,
    Request,
    RequestBatch,
    Sender,
    Update,
    encode_batches,
)
from tenthousand.bus.route_lookups import Routes
from tenthousand.bus.watchdog import Watchdog
from tenthousand.refusal import Refusal, unavailable
from tenthousand.runtime.tasks import BackgroundTasks, background, every, stopping

# Stored rows name their partition, so changing this number needs a migration.
PARTITIONS = 64

REQUEST_TIMEOUT_S = 4
ATTEMPT_TIMEOUT_S = 1.5
RETRY_S = 0.1
EXPIRY_INTERVAL_S = 0.25
# Without this bound, requests would wait at the workers until they timed out and were sent again.
MAX_IN_FLIGHT = 1_024
# With this many requests unanswered, a new one would only wait in a worker's queue. So the sender
# then pauses between batches, and the batches grow.
BUSY_IN_FLIGHT = 32
BUSY_PAUSE_S = 0.02
# An answer that comes too late still says where the time went, for this long.
LATE_ANSWER_S = 5


def partition_of(table: str) -> int:
    return zlib.crc32(table.encode()) % PARTITIONS


@dataclass(slots=True)
class AttemptTimes:
    """When one attempt reached each step, on this process's monotonic clock."""

    began_s: float
    sent_s: float | None = None
    answered_s: float | None = None
    at_owner: OwnerTimes | None = None


@dataclass(slots=True)
class _Attempt:
    request: Request
    partition: int
    expires_s: float
    result: asyncio.Future[Update | Refused | None]  # None if no answer came
    times: AttemptTimes


class Owners:
    def __init__(self, nats: Client) -> None:
        self._nats = nats
        self._on_update: Callable[[Update], None] | None = None
        self._sender = Sender(nats.new_inbox(), gets_updates=False)
        self._routes = Routes(nats)
        self._queued: deque[_Attempt] = deque()
        self._in_flight: dict[int, _Attempt] = {}
        self._given_up: dict[int, _Attempt] = {}
        self._numbers = itertools.count()
        self._can_send = asyncio.Event()
        self._unawaited = BackgroundTasks()

    async def ask(self, request: Request, trace: list[AttemptTimes] | None = None) -> Update:
        """Repeat the request until it is answered. A refusal is raised, and so is a timeout.

        The times of each attempt are added to `trace`.
        """
        give_up_s = time.monotonic() + REQUEST_TIMEOUT_S
        while (left_s := give_up_s - time.monotonic()) > 0:
            if update := await self.ask_once(request, left_s, trace):
                return update
            await asyncio.sleep(RETRY_S)
        raise unavailable()

    async def ask_once(
        self,
        request: Request,
        timeout_s: float = REQUEST_TIMEOUT_S,
        trace: list[AttemptTimes] | None = None,
    ) -> Update | None:
        """One attempt. It gives None if no owner answers, or the owner cannot answer just now."""
        if not self._nats.is_connected:
            return None
        partition, times = partition_of(request.table), AttemptTimes(time.monotonic())
        if trace is not None:
            trace.append(times)
        if partition not in self._routes.workers:
            await self._routes.find(partition)
        attempt = _Attempt(request, partition, times.began_s + timeout_s, asyncio.Future(), times)
        self._queued.append(attempt)
        self._can_send.set()
        result = await attempt.result
        if isinstance(result, Update):
            return result
        if result is not None and result.problem.code != "unavailable":
            raise Refusal.of(result.problem)
        await self._routes.look_up()  # the table may have a new owner
        return None

    def send(self, request: Request) -> None:
        """Make one attempt, and ignore what comes of it."""

        async def attempt() -> None:
            with suppress(Refusal):
                await self.ask_once(request)

        self._unawaited.start(attempt())

    @asynccontextmanager
    async def running(
        self, watchdog: Watchdog, on_update: Callable[[Update], None] | None = None
    ) -> AsyncIterator[None]:
        """A gateway passes `on_update`, to get the updates of every table."""
        await watchdog.subscribe(self._sender.inbox, self._on_answers)
        await watchdog.subscribe(self._routes.inbox, self._routes.on_route)
        if on_update is not None:
            self._on_update, self._sender = on_update, Sender(self._sender.inbox, gets_updates=True)
            await watchdog.subscribe(subjects.UPDATES, self._on_answers)
        async with background(self._keep_sending(), every(EXPIRY_INTERVAL_S, self._expire)):
            try:
                yield
            finally:
                await self._unawaited.finish()

    async def _keep_sending(self) -> None:
        while not stopping():
            await self._can_send.wait()
            self._can_send.clear()
            for worker, requests in self._take_queued().items():
                for payload in encode_batches(requests, partial(RequestBatch, self._sender)):
                    await publish_or_drop(self._nats, worker, payload, reply=self._sender.inbox)
            if len(self._in_flight) > BUSY_IN_FLIGHT:
                await asyncio.sleep(BUSY_PAUSE_S)

    def _take_queued(self) -> dict[str, list[tuple[int, Request]]]:
        by_worker = defaultdict(list)
        now_s = time.monotonic()
        while self._queued and len(self._in_flight) < MAX_IN_FLIGHT:
            attempt = self._queued.popleft()
            worker = self._routes.workers.get(attempt.partition)
            if worker is None or attempt.result.done():
                _settle(attempt, None)
                continue
            number = next(self._numbers)
            attempt.expires_s = min(attempt.expires_s, now_s + ATTEMPT_TIMEOUT_S)
            attempt.times.sent_s = now_s
            self._in_flight[number] = attempt
            by_worker[worker].append((number, attempt.request))
        return by_worker

    async def _on_answers(self, message: Msg) -> None:
        if not message.data:  # NATS sends an empty reply when a worker has gone, but not which
            self._give_up(list(self._in_flight))
            return
        on_update = self._on_update if message.subject == subjects.UPDATES else None
        now_s = time.monotonic()
        for answer in messages.decode_answers(message.data):
            if answer.inbox == self._sender.inbox and (attempt := self._take(answer.number)):
                attempt.times.answered_s, attempt.times.at_owner = now_s, answer.times
                _settle(attempt, answer.result)
            if on_update and isinstance(answer.result, Update):
                on_update(answer.result)
        if self._queued:
            self._can_send.set()

    def _take(self, number: int) -> _Attempt | None:
        return self._in_flight.pop(number, None) or self._given_up.pop(number, None)

    async def _expire(self) -> None:
        """One sweep over all attempts costs less than a timer for each."""
        now_s = time.monotonic()
        self._give_up([n for n, attempt in self._in_flight.items() if attempt.expires_s <= now_s])
        for attempt in self._queued:
            if attempt.expires_s <= now_s:
                _settle(attempt, None)
        self._given_up = {
            number: attempt
            for number, attempt in self._given_up.items()
            if now_s < attempt.expires_s + LATE_ANSWER_S
        }

    def _give_up(self, numbers: list[int]) -> None:
        for number in numbers:
            attempt = self._given_up[number] = self._in_flight.pop(number)
            self._routes.workers.pop(attempt.partition, None)
            _settle(attempt, None)
            self._can_send.set()


def _settle(attempt: _Attempt, result: Update | Refused | None) -> None:
    if not attempt.result.done():  # it may have been given up, or its caller cancelled
        attempt.result.set_result(result)


@asynccontextmanager
async def open_owners(nats: Client, watchdog: Watchdog | None = None) -> AsyncIterator[Owners]:
    owners = Owners(nats)
    async with owners.running(watchdog or Watchdog(nats)):
        yield owners
