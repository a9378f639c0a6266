"""Ask the table workers whether their commits fail.

A worker subscribes only while its commits fail. So the usual answer is NATS's own "no responders",
which comes at once, and a worker that has had no failure cannot hide one that has.
"""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.errors import Error as NatsError

from tenthousand.bus.connection import PING_TIMEOUT_S, publish_or_drop

_SUBJECT = "tenk_private.commit_failures"


async def why_commits_fail(nats: Client) -> str | None:
    try:
        return (await nats.request(_SUBJECT, timeout=PING_TIMEOUT_S)).data.decode()
    except NatsError:
        return None


@asynccontextmanager
async def reporting_commit_failure(
    nats: Client, reason: Callable[[], Awaitable[str | None]]
) -> AsyncIterator[None]:
    async def answer(request: Msg) -> None:
        if sentence := await reason():
            await publish_or_drop(nats, request.reply, sentence.encode())

    subscription = await nats.subscribe(_SUBJECT, cb=answer)
    try:
        yield
    finally:
        with suppress(NatsError):
            await subscription.unsubscribe()
