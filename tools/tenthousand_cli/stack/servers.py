"""Start the private Postgres and NATS, for `tenk up` and for the tests."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from tenthousand.runtime.fault import Fault
from tenthousand.runtime.settings import Settings, private_settings
from tenthousand.store.database import WrongPassword, accepts_connections
from tenthousand_cli.stack.child import Child
from tenthousand_cli.stack.folder import Folder
from tenthousand_cli.stack.nats import nats_server, nats_url
from tenthousand_cli.stack.ports import LOOPBACK
from tenthousand_cli.stack.postgres import cluster_version, database_url, postgres_server
from tenthousand_cli.stack.programs import find_programs

READY_TIMEOUT_S = 60


class Servers(NamedTuple):
    database_url: str
    nats_url: str
    children: Sequence[Child]

    @property
    def nats(self) -> Child:
        return self.children[1]

    def settings(self) -> Settings:
        return private_settings(self.database_url, self.nats_url)


@contextmanager
def private_servers(folder: Folder) -> Iterator[Servers]:
    programs = find_programs(cluster_version(folder))
    with ExitStack() as running:
        nats = nats_server(folder, programs.nats)
        postgres = running.enter_context(postgres_server(folder, programs.postgres))
        for server in (postgres, nats):
            running.callback(server.stop)
            server.start()
        servers = Servers(database_url(folder), nats_url(folder), (postgres, nats))
        asyncio.run(until_ready(servers.children, lambda: _answering(folder)))
        yield servers


async def until_ready(children: Sequence[Child], ready: Callable[[], Awaitable[bool]]) -> None:
    deadline_s = time.monotonic() + READY_TIMEOUT_S
    while not await ready():
        for child in children:
            if not child.running:
                raise child.failure()
        if time.monotonic() > deadline_s:
            logs = children[0].log.parent
            raise Fault(f"Not ready after {READY_TIMEOUT_S} s. The logs are in {logs}.")
        await asyncio.sleep(0.05)


async def _answering(folder: Folder) -> bool:
    try:
        _, writer = await asyncio.open_connection(LOOPBACK, folder.access.nats_port)
        writer.close()
        await writer.wait_closed()
        return await accepts_connections(database_url(folder))
    except WrongPassword:
        raise Fault(f"Postgres refuses the password in {folder.path / 'servers.json'}.") from None
    except OSError:
        return False
