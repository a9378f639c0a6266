"""Send a request to whichever worker owns its table.

Each kind of request is safe to repeat, so a restart behind the gateway only delays one.
"""

import asyncio
import itertools
import time
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from weakref import WeakValueDictionary

from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.errors import Error as NatsError

from tenthousand.bus import messages, subjects
from tenthousand.bus.listening import Listener
from tenthousand.bus.messages import Answer, Question, Refused, Update, WakeUp
from tenthousand.bus.parcels import Parcels
from tenthousand.refusal import Refusal, unavailable
from tenthousand.runtime.tasks import background, every

PATIENCE_S = 4
ATTEMPT_S = 1.5
RETRY_S = 0.1
EXPIRE_S = 0.25
# More would only wait at the workers, until their attempts ran out and were made twice.
MOST_IN_FLIGHT = 1_024
# For each partition. With no bound, the retries after one pause would keep a worker down.
MOST_SCOUTS = 4


async def ask_owner(nats: Client, request: Question) -> Update:
    give_up_s = time.monotonic() + PATIENCE_S
    while time.monotonic() < give_up_s:
        answer, _ = await _ask_partition(nats, request, give_up_s)
        if update := _accepted(answer):
            return update
        await asyncio.sleep(RETRY_S)
    raise unavailable()


@dataclass(slots=True)
class _Asked:
    request: Question
    partition: int
    give_up_s: float
    answer: asyncio.Future[Answer | None]


class Owners:
    """For a process that asks all the time.

    An answer tells which worker gave it. Later requests for that partition go straight there, in
    parcels with the worker's others. After a failure, a few scouts ask by way of the partition
    again, and its other requests wait for them.
    """

    def __init__(self, nats: Client) -> None:
        self._nats = nats
        self._inbox = nats.new_inbox()
        self._parcels = Parcels(nats, self._inbox)
        self._workers: dict[int, str] = {}
        # Not a semaphore: letting hundreds of waiters through at once takes it quadratic time.
        self._queued: deque[_Asked] = deque()
        self._scouts = [asyncio.Semaphore(MOST_SCOUTS) for _ in range(subjects.PARTITIONS)]
        self._tables_scouts: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._numbers = itertools.count()
        self._sent: dict[int, tuple[float, _Asked]] = {}

    async def listen(self, listener: Listener) -> None:
        await listener.watch(self._inbox, self._hear).start()

    async def run(self) -> None:
        await self._parcels.run()

    async def ask(self, request: Question) -> Update:
        partition, give_up_s = subjects.partition_of(request.table), time.monotonic() + PATIENCE_S
        while time.monotonic() < give_up_s:
            answer = None
            if partition not in self._workers:
                answer = await self._scout(request, partition, give_up_s)
            if answer is None and partition in self._workers:
                answering = asyncio.get_running_loop().create_future()
                self._queued.append(_Asked(request, partition, give_up_s, answering))
                self._send_queued()
                answer = await answering
            if update := _accepted(answer):
                return update
            await asyncio.sleep(RETRY_S)
        raise unavailable()

    def send(self, wake_up: WakeUp) -> None:
        """Send a request that gets no answer, and that may be lost."""
        self._parcels.post(subjects.requests(subjects.partition_of(wake_up.table)), (-1, wake_up))

    async def expire(self) -> None:
        """Call this every `EXPIRE_S`. A timer for each request would cost more than it does."""
        now_s = time.monotonic()
        self._give_up(sent_before_s=now_s - ATTEMPT_S)
        for asked in itertools.chain(self._queued, (asked for _, asked in self._sent.values())):
            if asked.give_up_s <= now_s and not asked.answer.done():
                asked.answer.set_result(None)

    async def _scout(self, request: Question, partition: int, give_up_s: float) -> Answer | None:
        """Ask by way of the partition, unless a request ahead of this one finds its worker."""
        # One for a table, so that a table in trouble holds up no other.
        turn = self._tables_scouts.setdefault(request.table, asyncio.Lock())
        with suppress(TimeoutError):
            async with asyncio.timeout(give_up_s - time.monotonic()), turn, self._scouts[partition]:
                if partition not in self._workers:
                    answer, worker = await _ask_partition(self._nats, request, give_up_s)
                    if answer is not None:
                        self._workers[partition] = worker
                    return answer
        return None

    def _send_queued(self) -> None:
        while self._queued and len(self._sent) < MOST_IN_FLIGHT:
            asked, now_s = self._queued.popleft(), time.monotonic()
            if asked.answer.done():
                continue
            worker = self._workers.get(asked.partition)
            if worker is not None and now_s < asked.give_up_s and self._nats.is_connected:
                number = next(self._numbers)
                self._sent[number] = (now_s, asked)
                self._parcels.post(worker, (number, asked.request))
            else:
                asked.answer.set_result(None)

    async def _hear(self, message: Msg) -> None:
        if not message.data:  # NATS says that a worker has gone, but not which
            self._workers.clear()
            self._give_up(sent_before_s=float("inf"))
            return
        for number, answer in messages.answers_decoder.decode(message.data):
            self._settle(number, answer)
        self._send_queued()

    def _give_up(self, *, sent_before_s: float) -> None:
        oldest = itertools.takewhile(lambda n: self._sent[n][0] < sent_before_s, self._sent)
        for number in list(oldest):
            self._settle(number, None)
        self._send_queued()

    def _settle(self, number: int, answer: Answer | None) -> None:
        if number in self._sent:
            _, asked = self._sent.pop(number)
            if _is_worth_asking_again(answer):
                self._workers.pop(asked.partition, None)
            if not asked.answer.done():
                asked.answer.set_result(answer)


@asynccontextmanager
async def open_owners(nats: Client) -> AsyncIterator[Owners]:
    owners = Owners(nats)
    await owners.listen(Listener(nats))
    async with background(owners.run(), every(EXPIRE_S, owners.expire)):
        yield owners


async def _ask_partition(
    nats: Client, request: Question, give_up_s: float
) -> tuple[Answer | None, str]:
    """One attempt: its answer, and the worker that gave it."""
    subject = subjects.requests(subjects.partition_of(request.table))
    timeout_s = min(give_up_s - time.monotonic(), ATTEMPT_S)
    if nats.is_connected and timeout_s > 0:
        with suppress(NatsError):
            reply = await nats.request(subject, messages.encode([(0, request)]), timeout=timeout_s)
            ((_, answer),) = messages.answers_decoder.decode(reply.data)
            return answer, reply.reply
    return None, ""


def _accepted(answer: Answer | None) -> Update | None:
    if isinstance(answer, Refused) and not _is_worth_asking_again(answer):
        raise Refusal.of(answer.problem)
    return answer if isinstance(answer, Update) else None


def _is_worth_asking_again(answer: Answer | None) -> bool:
    return answer is None or (isinstance(answer, Refused) and answer.problem.code == "unavailable")
