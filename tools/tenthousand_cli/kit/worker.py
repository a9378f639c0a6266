"""`tenk bot`: answer the tables' requests with one function."""

import asyncio
import json
import queue
import re
import sys
import threading
import time
from contextlib import suppress
from functools import lru_cache

import msgspec
from nats.aio.client import Client
from nats.aio.msg import Msg

from tenthousand.bus import subjects
from tenthousand.bus.bots import ANSWER_MS, LABEL, LABEL_IN_WORDS, BotRefused, BotRequest
from tenthousand.bus.connection import connect, publish_or_drop
from tenthousand.game.identifiers import BOT_NAME, BOT_NAME_IN_WORDS
from tenthousand.runtime.fault import Fault
from tenthousand.runtime.logs import configure_logs
from tenthousand.runtime.settings import Settings
from tenthousand.strategy.levels import LEVELS
from tenthousand_cli.kit.function import BotFailed, BotFunction
from tenthousand_cli.output import printable
from tenthousand_cli.servers import operators_settings

MAX_QUEUED = 1_000


def run_bot(source: str, name: str, version: str | None) -> None:
    if name in LEVELS:
        raise Fault(f"The name {name} belongs to a built-in level. Choose another.")
    if not BOT_NAME.fullmatch(name):
        raise Fault(f"A bot's name is {BOT_NAME_IN_WORDS}, and {name!r} is not.")
    if version is not None and not re.match(LABEL, version):
        raise Fault(f"A bot's version is {LABEL_IN_WORDS}, and {version!r} is not.")
    configure_logs("error")
    asyncio.run(_serve(BotFunction(source, version), name, operators_settings("nats_url")))


async def _serve(function: BotFunction, name: str, settings: Settings) -> None:
    async with connect(settings, "bot", revocable=True) as nats:
        await nats.subscribe(subjects.bot_refused(name), cb=_report_refusal)
        await nats.subscribe(
            subjects.bot(name), queue=name, cb=_FunctionThread(function, nats).on_request
        )
        for _ in range(2):  # the first ping can overtake the subscriptions
            await nats.flush()
        if "permissions violation" in str(nats.last_error).lower():
            raise Fault(f"The user in TENK_NATS_URL may not play as {name}.")
        print(f"{name} is ready, as version {function.version}. Ctrl-C stops it.")
        print(f"To play it: tenk play --bots {name}", flush=True)
        await asyncio.Event().wait()


class _FunctionThread:
    """Calls the function for one request at a time, on a thread that cannot hold up the exit."""

    def __init__(self, function: BotFunction, nats: Client) -> None:
        self._function = function
        self._nats = nats
        self._loop = asyncio.get_running_loop()
        self._queue: queue.Queue[tuple[float, Msg]] = queue.Queue(MAX_QUEUED)
        threading.Thread(target=self._work, daemon=True).start()

    async def on_request(self, message: Msg) -> None:
        with suppress(queue.Full):  # the table will report it as late
            self._queue.put_nowait((time.monotonic() + ANSWER_MS / 1000, message))

    def _work(self) -> None:
        # A table repeats a request whose answer is slow. The cache calls the function only once.
        reply_to = lru_cache(maxsize=MAX_QUEUED)(self._reply_to)
        while True:
            expires_s, message = self._queue.get()
            if message.reply and time.monotonic() < expires_s:
                sending = publish_or_drop(self._nats, message.reply, reply_to(message.data))
                asyncio.run_coroutine_threadsafe(sending, self._loop)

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
            _warn(f"Table {view.id}, decision {view.turn.decision}: {failure}")
            return b""  # an empty reply makes the fallback play at once


async def _report_refusal(message: Msg) -> None:
    with suppress(msgspec.DecodeError):
        refused = msgspec.json.decode(message.data, type=BotRefused)
        where = f"Table {refused.table}, decision {refused.decision}"
        _warn(f"{where}: {refused.code}. {refused.detail} Medium's move was played.")


def _warn(text: str) -> None:
    with suppress(OSError):
        print("\n".join(map(printable, text.splitlines())), file=sys.stderr, flush=True)
