"""Questions of one kind, answered one at a time in the gaps between bots' moves."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

from nats.aio.client import Client

from tenthousand.bus import messages
from tenthousand.bus.connection import publish_or_drop
from tenthousand.bus.questions import Answered
from tenthousand.refusal import Refusal, too_busy
from tenthousand.runtime.logs import log
from tenthousand.runtime.tasks import stopping
from tenthousand_bots.metrics import QUESTIONS

Question = TypeVar("Question")

# Longer than the few turns of the event loop that a waiting request for a move needs.
_GAP_S = 0.001


async def let_moves_through() -> None:
    await asyncio.sleep(_GAP_S)


class WorkQueue(Generic[Question]):
    """A question is refused if the queue is full, and dropped once its sender has given up."""

    def __init__(
        self,
        nats: Client,
        kind: str,
        answer: Callable[[Question], Awaitable[bytes]],
        max_queued: int,
        timeout_s: float,
    ) -> None:
        self._nats = nats
        self._kind = kind
        self._answer = answer
        self._timeout_s = timeout_s
        self._queue: asyncio.Queue[tuple[Question, str, float]] = asyncio.Queue(max_queued)

    async def put(self, question: Question, reply_to: str) -> None:
        try:
            self._queue.put_nowait((question, reply_to, time.monotonic() + self._timeout_s))
        except asyncio.QueueFull:
            QUESTIONS.labels(self._kind, "shed").inc()
            await self._reply(reply_to, Answered(problem=too_busy().problem))

    async def run(self) -> None:
        while not stopping():
            question, reply_to, expires_s = await self._queue.get()
            in_time = time.monotonic() < expires_s
            QUESTIONS.labels(self._kind, "answered" if in_time else "shed").inc()
            if in_time:
                await self._reply(reply_to, await self._attempt(question))
                await let_moves_through()

    async def _attempt(self, question: Question) -> Answered:
        try:
            return Answered(await self._answer(question))
        except Refusal as refusal:
            return Answered(problem=refusal.problem)
        except Exception:
            log.exception("question_failed", kind=self._kind)
            return Answered(problem=too_busy().problem)

    async def _reply(self, subject: str, answer: Answered) -> None:
        await publish_or_drop(self._nats, subject, messages.encode(answer))
