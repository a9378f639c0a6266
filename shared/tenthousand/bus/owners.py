"""Send a request to whichever worker owns its table.

Each kind of request is safe to repeat, so a restart behind the gateway only delays one.
"""

import asyncio
import itertools
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.errors import Error as NatsError

from tenthousand.bus import messages, subjects
from tenthousand.bus.listening import Listener
from tenthousand.bus.messages import Answer, Question, Refused, Update
from tenthousand.bus.parcels import Parcels
from tenthousand.refusal import Refusal, unavailable

PATIENCE_S = 4
ATTEMPT_S = 1.5
RETRY_S = 0.1
EXPIRE_S = 0.25
# More would only wait at the workers, until their attempts ran out and were made twice.
MOST_IN_FLIGHT = 1_024


async def ask_owner(nats: Client, request: Question) -> Update:
    return await _ask_partition(nats, request, time.monotonic() + PATIENCE_S, lambda _: None)


@dataclass(slots=True)
class _Asked:
    request: Question
    partition: int
    give_up_s: float
    answer: asyncio.Future[Answer | None]


class Owners:
    """For a process that asks all the time.

    An answer tells which worker gave it. Later requests for that partition go straight there, in
    parcels with the worker's others. One that fails is asked again by way of its partition.
    """

    def __init__(self, nats: Client) -> None:
        self._nats = nats
        self._inbox = nats.new_inbox()
        self._parcels = Parcels(nats, self._inbox)
        self._workers: dict[int, str] = {}
        # Not a semaphore: letting hundreds of waiters through at once takes it quadratic time.
        self._queued: deque[_Asked] = deque()
        self._numbers = itertools.count()
        self._sent: dict[int, tuple[float, _Asked]] = {}

    async def listen(self, listener: Listener) -> None:
        await listener.watch(self._inbox, self._hear).start()

    async def run(self) -> None:
        await self._parcels.run()

    async def ask(self, request: Question) -> Update:
        partition, give_up_s = subjects.partition_of(request.table), time.monotonic() + PATIENCE_S
        asked = _Asked(request, partition, give_up_s, asyncio.get_running_loop().create_future())
        self._queued.append(asked)
        self._send_queued()
        if update := _accepted(await asked.answer):
            return update

        # Without its place, so that a table in trouble holds up no other.
        def learn(worker: str) -> None:
            self._workers[partition] = worker

        return await _ask_partition(self._nats, request, give_up_s, learn)

    async def expire(self) -> None:
        """Call this every `EXPIRE_S`. A timer for each request would cost more than it does."""
        self._give_up(sent_before_s=time.monotonic() - ATTEMPT_S)

    def _send_queued(self) -> None:
        while self._queued and len(self._sent) < MOST_IN_FLIGHT:
            asked, now_s = self._queued.popleft(), time.monotonic()
            if asked.answer.cancelled():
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
            if not asked.answer.cancelled():
                asked.answer.set_result(answer)


async def _ask_partition(
    nats: Client, request: Question, give_up_s: float, learn: Callable[[str], None]
) -> Update:
    subject = subjects.requests(subjects.partition_of(request.table))
    payload = messages.encode([(0, request)])
    while (left_s := give_up_s - time.monotonic()) > 0:
        if reply := await _attempt(nats, subject, payload, min(left_s, ATTEMPT_S)):
            ((_, answer),) = messages.answers_decoder.decode(reply.data)
            if update := _accepted(answer):
                learn(reply.reply)
                return update
        await asyncio.sleep(RETRY_S)
    raise unavailable()


async def _attempt(nats: Client, subject: str, payload: bytes, timeout_s: float) -> Msg | None:
    if not nats.is_connected:
        return None
    try:
        return await nats.request(subject, payload, timeout=timeout_s)
    except NatsError:
        return None


def _accepted(answer: Answer | None) -> Update | None:
    if isinstance(answer, Refused) and not _is_worth_asking_again(answer):
        raise Refusal.of(answer.problem)
    return answer if isinstance(answer, Update) else None


def _is_worth_asking_again(answer: Answer | None) -> bool:
    return answer is None or (isinstance(answer, Refused) and answer.problem.code == "unavailable")
