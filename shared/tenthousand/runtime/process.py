"""Run one service as this process, until it is told to stop."""

import asyncio
import gc
import signal
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager

import uvloop

from tenthousand.runtime.clock import Clock, system_clock
from tenthousand.runtime.garbage import keep_collecting
from tenthousand.runtime.logs import configure_logs, log
from tenthousand.runtime.settings import Settings, read_settings
from tenthousand.runtime.tasks import background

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
        gc.freeze()  # the modules stay, so only a full pass need look at them
        log.info("started", service=name)
        async with background(keep_collecting()):
            await stop.wait()
    log.info("stopped", service=name)
