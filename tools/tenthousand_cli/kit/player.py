"""Call a bot's function for each request, and tell its author what happens."""

import asyncio
import json
import queue
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache

import msgspec

from tenthousand.bus.bots import ANSWER_MS, BotRefused, BotRequest
from tenthousand.runtime.tasks import Work
from tenthousand_cli.kit.function import BotFailed, BotFunction
from tenthousand_cli.output import printable

MAX_QUEUED = 1_000

SendReply = Callable[[bytes], Work]


class Player:
    """Calls the function for one request at a time, on a thread that cannot hold up the exit."""

    def __init__(self, function: BotFunction) -> None:
        self._function = function
        self._loop = asyncio.get_running_loop()
        self._queue: queue.Queue[tuple[float, bytes, SendReply]] = queue.Queue(MAX_QUEUED)
        threading.Thread(target=self._work, daemon=True).start()

    def say_ready(self, name: str, url: str | None = None) -> None:
        print(f"{name} is ready, as version {self._function.version}. Ctrl-C stops it.")
        print(f"To play it: tenk play --bots {name}{f' --url {url}' if url else ''}", flush=True)

    def ask(self, request: bytes, send_reply: SendReply) -> None:
        """`request` is a `BotRequest`. The reply is empty if the function gave no move."""
        with suppress(queue.Full):  # the table will report it as late
            self._queue.put_nowait((time.monotonic() + ANSWER_MS / 1000, request, send_reply))

    def _work(self) -> None:
        # A table repeats a request whose answer is slow. The cache calls the function only once.
        reply_to = lru_cache(maxsize=MAX_QUEUED)(self._reply_to)
        while True:
            expires_s, request, send_reply = self._queue.get()
            if time.monotonic() < expires_s:
                asyncio.run_coroutine_threadsafe(send_reply(reply_to(request)), self._loop)

    def _reply_to(self, request: bytes) -> bytes:
        try:
            view = msgspec.json.decode(request, type=BotRequest).table
        except (ValueError, RecursionError):
            return b""
        if view.turn is None:
            return b""
        try:
            return self._function.reply(json.loads(request)["table"])
        except BotFailed as failure:
            warn(f"Table {view.id}, decision {view.turn.decision}: {failure}")
            return b""  # an empty reply makes the fallback play at once


def report_fallback(message: bytes) -> None:
    with suppress(msgspec.DecodeError):
        refused = msgspec.json.decode(message, type=BotRefused)
        where = f"Table {refused.table}, decision {refused.decision}"
        warn(f"{where}: {refused.code}. {refused.detail} Medium's move was played.")


def warn(text: str) -> None:
    with suppress(OSError):
        print("\n".join(map(printable, text.splitlines())), file=sys.stderr, flush=True)
