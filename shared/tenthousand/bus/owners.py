"""Send a request to whichever worker owns its table.

Each kind of request is safe to repeat, so a restart behind the gateway only delays one.
"""

import asyncio
import itertools
import time
from collections.abc import Callable

from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.errors import Error as NatsError

from tenthousand.bus import messages, subjects
from tenthousand.bus.listening import Listener
from tenthousand.bus.messages import Answer, Question, Update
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
        self._places = asyncio.Semaphore(MOST_IN_FLIGHT)
        self._numbers = itertools.count()
        self._waiting: dict[int, tuple[float, asyncio.Future[Answer | None]]] = {}

    async def listen(self, listener: Listener) -> None:
        await listener.watch(self._inbox, self._hear).start()

    async def run(self) -> None:
        await self._parcels.run()

    async def ask(self, request: Question) -> Update:
        partition, give_up_s = subjects.partition_of(request.table), time.monotonic() + PATIENCE_S
        async with self._places:
            worker, asked_s = self._workers.get(partition), time.monotonic()
            if worker is not None and asked_s < give_up_s and self._nats.is_connected:
                number, answer = next(self._numbers), asyncio.get_running_loop().create_future()
                self._waiting[number] = (asked_s, answer)
                self._parcels.post(worker, (number, request))
                if update := _accepted(await answer):
                    return update
                self._workers.pop(partition, None)

        # Without its place, so that a table in trouble holds up no other.
        def learn(worker: str) -> None:
            self._workers[partition] = worker

        return await _ask_partition(self._nats, request, give_up_s, learn)

    async def expire(self) -> None:
        """Call this every `EXPIRE_S`. A timer for each request would cost more than it does."""
        self._give_up(asked_before_s=time.monotonic() - ATTEMPT_S)

    async def _hear(self, message: Msg) -> None:
        if not message.data:  # NATS says that a worker has gone, but not which
            self._workers.clear()
            self._give_up(asked_before_s=float("inf"))
            return
        for number, answer in messages.answers_decoder.decode(message.data):
            self._settle(number, answer)

    def _give_up(self, *, asked_before_s: float) -> None:
        oldest = itertools.takewhile(lambda n: self._waiting[n][0] < asked_before_s, self._waiting)
        for number in list(oldest):
            self._settle(number, None)

    def _settle(self, number: int, answer: Answer | None) -> None:
        if (waiting := self._waiting.pop(number, None)) and not waiting[1].done():
            waiting[1].set_result(answer)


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
    """None if it is worth asking again."""
    if answer is None or isinstance(answer, Update):
        return answer
    if answer.problem.code != "unavailable":
        raise Refusal.of(answer.problem)
    return None
