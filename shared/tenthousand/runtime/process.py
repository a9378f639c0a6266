"""Run one service as this process, until it is told to stop."""

import asyncio
import gc
import signal
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager

import uvloop

from tenthousand.runtime.clock import Clock, system_clock
from tenthousand.runtime.logs import configure_logs, log
from tenthousand.runtime.settings import Settings, read_settings

Service = Callable[[Settings, Clock], AbstractAsyncContextManager[None]]


def run_service(name: str, service: Service) -> None:
    settings = read_settings()
    configure_logs(settings.log_level)
    uvloop.run(_until_signalled(name, service, settings))


def tune_garbage_collector() -> None:
    """Call this once started. Every table waits during a collection, so collections are rarer."""
    gc.freeze()  # what start-up made is never garbage
    gc.set_threshold(50_000)


async def _until_signalled(name: str, service: Service, settings: Settings) -> None:
    stop = asyncio.Event()
    async with service(settings, system_clock):
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
        tune_garbage_collector()
        log.info("started", service=name)
        await stop.wait()
    log.info("stopped", service=name)
