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


async def _until_signalled(name: str, service: Service, settings: Settings) -> None:
    stop = asyncio.Event()
    async with service(settings, system_clock):
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
        _collect_seldom()
        log.info("started", service=name)
        await stop.wait()
    log.info("stopped", service=name)


def _collect_seldom() -> None:
    """By default the moves in flight set the collector off, and a full pass stalls every table."""
    gc.freeze()
    gc.set_threshold(20_000, 5, 5)
