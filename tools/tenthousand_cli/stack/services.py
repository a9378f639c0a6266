"""Run the four services as children, for `tenk up` and `tenk bench`."""

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import httpx

from tenthousand.bus.connection import connect, is_ready
from tenthousand.runtime.settings import NATS_FILES, Settings, read_settings
from tenthousand_cli.stack.child import Child
from tenthousand_cli.stack.folder import Folder
from tenthousand_cli.stack.servers import until_ready

SERVICES = ("gateway", "tables", "bots", "scheduler")


@contextmanager
def running_services(folder: Folder, variables: Mapping[str, str]) -> Iterator[Sequence[Child]]:
    # PYTHONSAFEPATH stops `-m` from importing, say, a queue.py in the current folder.
    usual = {**os.environ, "PYTHONSAFEPATH": "1", "TENK_DISK_PATH": str(folder.path)}
    usual |= {f"TENK_{name.upper()}": "" for name in NATS_FILES}  # an empty setting is not set
    services = [
        Child(
            f"The {name} service",
            [sys.executable, "-m", "tenthousand_cli", name],
            folder.log(name),
            {**usual, **variables, **_metrics_port(place)},
            keep_fds=(folder.lock_fd,),
        )
        for place, name in enumerate(SERVICES)
    ]
    try:
        for service in services:
            service.start()
        yield services
    finally:
        # Stop the tables before the bots, or the fallback could play a bot's move.
        for group in (services[:2], services[2:]):
            for service in group:
                service.ask_to_stop()
            for service in group:
                service.await_exit()


def _metrics_port(place: int) -> dict[str, str]:
    first = read_settings().metrics_port
    return {} if first is None else {"TENK_METRICS_PORT": str(first + place)}


async def until_playable(children: Sequence[Child], settings: Settings, url: str) -> None:
    async with connect(settings, "up") as nats, httpx.AsyncClient(trust_env=False) as http:

        async def playable() -> bool:
            try:
                response = await http.get(f"{url}/readyz")
            except httpx.TransportError:
                return False
            others = [await is_ready(nats, service) for service in ("bots", "scheduler")]
            return response.is_success and all(others)

        await until_ready(children, playable)
