"""After any operator's action, reload the bans and the notice, and end revoked bots' sockets.

Each change is stored with its action, so a gateway has only the record of actions to poll. Unlike
a message on NATS, that cannot be lost.
"""

import asyncio
from contextlib import suppress

from tenthousand.store import actions
from tenthousand.store.database import Database, StoreFailed
from tenthousand_gateway.live.services import Live

POLL_S = 0.5


class SiteWatch:
    def __init__(self, database: Database, live: Live) -> None:
        self._database = database
        self._live = live
        self._loaded: list[int] | None = None
        self._checking = asyncio.Lock()  # or a slow, older read could replace a newer one

    async def check(self) -> None:
        """While Postgres is away, the bans and the notice stay as they were."""
        async with self._checking:
            with suppress(StoreFailed):
                if (latest := await actions.latest_ids(self._database)) != self._loaded:
                    await self._live.bans.load(self._database)
                    await self._live.notices.load(self._database)
                    await self._live.bot_sockets.end_revoked(self._database)
                    self._loaded = latest
