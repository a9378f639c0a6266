"""Questions of one kind, answered one at a time in the gaps between bots' moves."""

import asyncio
import time
from collections.abc import Awaitable, Callable

from nats.aio.client import Client
from nats.aio.msg import Msg

from tenthousand.bus import messages
from tenthousand.bus.connection import tell
from tenthousand.bus.questions import Answered
from tenthousand.refusal import Refusal, too_busy
from tenthousand.runtime.logs import log
from tenthousand.runtime.tasks import stopping
from tenthousand_bots.metrics import QUESTIONS

# Longer than the few turns of the event loop that a waiting request for a move needs.
_GAP_S = 0.001


async def give_way() -> None:
    await asyncio.sleep(_GAP_S)


def _count(message: Msg, outcome: str) -> None:
    QUESTIONS.labels(message.subject.rpartition(".")[2], outcome).inc()


class Lane:
    def __init__(
        self,
        nats: Client,
        answer: Callable[[bytes], Awaitable[bytes]],
        *,
        room: int,
        wanted_s: float,
    ) -> None:
        self._nats = nats
        self._answer = answer
        self._wanted_s = wanted_s
        self._waiting: asyncio.Queue[tuple[float, Msg]] = asyncio.Queue(room)

    async def take(self, message: Msg) -> None:
        try:
            self._waiting.put_nowait((time.monotonic() + self._wanted_s, message))
        except asyncio.QueueFull:
            _count(message, "shed")
            await self._reply(message, Answered(problem=too_busy().problem))

    async def run(self) -> None:
        while not stopping():
            wanted_until_s, message = await self._waiting.get()
            wanted = time.monotonic() < wanted_until_s
            _count(message, "answered" if wanted else "shed")
            if wanted:
                await self._reply(message, await self._attempt(message))
                await give_way()

    async def _attempt(self, message: Msg) -> Answered:
        try:
            return Answered(await self._answer(message.data))
        except Refusal as refusal:
            return Answered(problem=refusal.problem)
        except Exception:
            log.exception("question_failed", subject=message.subject)
            return Answered(problem=too_busy().problem)

    async def _reply(self, message: Msg, answer: Answered) -> None:
        await tell(self._nats, message.reply, messages.encode(answer))
