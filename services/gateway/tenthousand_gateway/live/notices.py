"""The operators' notice, in memory, so that it is still there while Postgres is being worked on."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

from tenthousand.game.notice import NO_NOTICE
from tenthousand.refusal import closed_for_maintenance
from tenthousand.store import notice
from tenthousand.store.database import Database


class Notices:
    def __init__(self) -> None:
        self.current = NO_NOTICE
        self._watchers: set[asyncio.Event] = set()

    async def load(self, database: Database) -> None:
        before, self.current = self.current, await notice.read(database)
        if self.current != before:
            for changed in self._watchers:
                changed.set()

    @contextmanager
    def watch(self, changed: asyncio.Event) -> Iterator[None]:
        self._watchers.add(changed)
        try:
            yield
        finally:
            self._watchers.remove(changed)

    def check_open(self) -> None:
        if self.current.closed:
            raise closed_for_maintenance(self.current.message or "")
