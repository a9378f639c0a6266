"""The auditors' search, and an older name for a guest's tables, on top of the public client."""

from collections.abc import Mapping
from urllib.parse import urlencode

from tenthousand.client.requests import Client
from tenthousand.game.listings import FoundGames, Tables


class Gateway(Client):
    async def running_tables(self, limit: int) -> Tables:
        return await self.my_tables(status="running", limit=limit)

    async def find_games(self, filters: Mapping[str, str]) -> FoundGames:
        query = urlencode(filters, errors="replace")
        return await self._call("GET", f"/v1/audit/games?{query}", FoundGames)
