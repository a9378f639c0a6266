"""The routes that only `tenk` needs, on top of the public client."""

from collections.abc import Mapping
from urllib.parse import urlencode

from tenthousand.client.requests import Client, opening, table_path
from tenthousand.game.days import is_day
from tenthousand.game.listings import Day, FoundGames, History, Ranking, Search, Tables
from tenthousand.game.view import View
from tenthousand.refusal import Refusal
from tenthousand.strategy.reports import Advice, Review


class Gateway(Client):
    async def check(self) -> None:
        """Raises a fault unless a gateway is there."""
        await self._call("GET", "/healthz", dict[str, object])

    async def running_tables(self, limit: int) -> Tables:
        return await self._call("GET", f"/v1/guests/me/tables?status=running&limit={limit}", Tables)

    async def take_ticket(self) -> Search:
        return await self._call("POST", "/v1/matchmaking", Search)

    async def cancel_ticket(self) -> Search:
        return await self._call("DELETE", "/v1/matchmaking", Search)

    async def day(self, day: str | None = None) -> Day:
        return await self._call("GET", _day_path(day) if day else "/v1/daily", Day)

    async def open_daily(self, bot_pace_ms: int | None = None) -> View:
        return await self._call("POST", "/v1/daily/table", View, opening(bot_pace_ms))

    async def open_practice(self, day: str, bot_pace_ms: int | None = None) -> View:
        return await self._call("POST", f"{_day_path(day)}/practice", View, opening(bot_pace_ms))

    async def ranking(self, day: str, *, offset: int = 0, limit: int = 1) -> Ranking:
        """Any page has the number of players and the guest's own entry."""
        query = f"offset={offset}&limit={limit}"
        return await self._call("GET", f"{_day_path(day)}/ranking?{query}", Ranking)

    async def history(self) -> History:
        return await self._call("GET", "/v1/guests/me/daily", History)

    async def hint(self, table: str, decision: int) -> Advice:
        return await self._call("POST", f"{table_path(table)}/hint", Advice, {"decision": decision})

    async def review(self, table: str) -> Review:
        return await self._call("GET", f"{table_path(table)}/review", Review)

    async def find_games(self, filters: Mapping[str, str]) -> FoundGames:
        query = urlencode(filters, errors="replace")
        return await self._call("GET", f"/v1/audit/games?{query}", FoundGames)


def _day_path(day: str) -> str:
    if not is_day(day):
        raise Refusal("invalid", f"A day is a date, such as 2026-03-01, and {day!r} is not.")
    return f"/v1/daily/{day}"
