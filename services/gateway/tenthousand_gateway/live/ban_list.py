"""The banned guests, in memory, so that checking a move costs no query."""

from tenthousand.refusal import banned
from tenthousand.store import bans
from tenthousand.store.database import Database


class BanList:
    def __init__(self) -> None:
        self._banned: set[str] = set()

    async def load(self, database: Database) -> None:
        self._banned = await bans.every_id(database)

    def check(self, guest: str) -> None:
        if guest in self._banned:
            raise banned()
