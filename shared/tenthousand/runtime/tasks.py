"""Work that goes on beside a service's handlers."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager, suppress
from typing import Any

from tenthousand.runtime.logs import log

Work = Coroutine[Any, Any, None]


@asynccontextmanager
async def background(*loops: Work) -> AsyncIterator[None]:
    """Run loops while the block lasts. If one fails, the block is cancelled with its error."""
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(loop) for loop in loops]
            yield
            for task in tasks:
                task.cancel()
    except ExceptionGroup as failures:
        if len(failures.exceptions) > 1:
            raise
        raise failures.exceptions[0] from None


async def every(seconds: float, step: Callable[[], Awaitable[None]]) -> None:
    while not stopping():
        await step()
        if not stopping():
            await asyncio.sleep(seconds)


def stopping() -> bool:
    """Whether this task was cancelled. nats-py can swallow the exception that would say so."""
    task = asyncio.current_task()
    return task is not None and task.cancelling() > 0


async def wait(event: asyncio.Event, seconds: float | None) -> bool:
    """Wait for an event, but no longer than this. True if it is set."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
    return event.is_set()


async def poll(condition: Callable[[], bool], seconds: float) -> None:
    """Wait until a condition holds, but no longer than this."""
    give_up_s = time.monotonic() + seconds
    while not condition() and time.monotonic() < give_up_s:  # noqa: ASYNC110
        await asyncio.sleep(0.02)


class BackgroundTasks:
    """Short tasks that nobody awaits. One that fails is logged, and the rest carry on."""

    def __init__(self) -> None:
        self._running: set[asyncio.Task[None]] = set()

    def __len__(self) -> int:
        return len(self._running)

    def start(self, work: Work) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._running.add(task)
        task.add_done_callback(self._finished)
        return task

    async def finish(self, *, within_s: float = 0) -> None:
        """Give what is running this long to end, and cancel the rest."""
        if self._running and within_s:
            await asyncio.wait(self._running, timeout=within_s)
        while self._running:
            for task in self._running:
                task.cancel()
            await asyncio.wait(self._running, timeout=0.1)

    def _finished(self, task: asyncio.Task[None]) -> None:
        self._running.discard(task)
        if not task.cancelled() and (error := task.exception()):
            log.error("background_task_failed", exc_info=error)
