"""Today's game: the day, its ranking, a guest's history, and the tables to play it at."""

from datetime import UTC

from msgspec import Struct
from msgspec.structs import asdict

from tenthousand.app.paging import Page
from tenthousand.app.tables import table_id_for
from tenthousand.bus.messages import OpenBriefing
from tenthousand.game.days import (
    DAY_MS,
    SEALED_AFTER_MS,
    day_at,
    day_before,
    is_day,
    opens_ms,
    reveal_in_words,
    reveal_ms,
)
from tenthousand.game.identifiers import daily_table_id
from tenthousand.game.listings import Day, History, PlayedDay, Ranked, Ranking, Result
from tenthousand.game.opening import daily_lineup
from tenthousand.game.streaks import line_to_share, live_streak, streaks
from tenthousand.game.summary import Summary
from tenthousand.game.times import to_text
from tenthousand.refusal import Refusal, no_such_guest
from tenthousand.rules.dice import commitment
from tenthousand.runtime.clock import Clock
from tenthousand.store import days, games, guests, rankings
from tenthousand.store.database import Database

RANKING_NOTE = "The ranking is on trust: with no accounts, a second browser can preview the dice."


class RankedGuest(Result, frozen=True, kw_only=True):
    """A place in a day's ranking, as operators see it."""

    rank: int
    name: str | None
    guest: str
    table: str


class RankedGuests(Struct):
    """A page of a day's ranking. `next` is the next page's `offset`."""

    day: str
    players: int
    entries: list[RankedGuest]
    next: int | None


class Daily:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._clock = clock

    async def day(self, day: str | None) -> Day:
        """Today, unless another is named. A future day is not found, even if it has its seed."""
        now_ms = self._clock()
        today = day_at(now_ms)
        if not is_day(day := day or today):
            raise Refusal("invalid", f"A day is a date, such as {today}.")
        seed = await days.read_day_seed(self._database, day) if day <= today else None
        if seed is None and day == today:
            raise Refusal("unavailable", "Today's game is not ready yet. Try again in a moment.")
        if seed is None:
            raise Refusal("not_found", "That day has no game.")
        last_revealed = day_before(day_at(now_ms - SEALED_AFTER_MS))
        can_practise = await days.read_day_seed(self._database, last_revealed) is not None
        return Day(
            day=day,
            commitment=commitment(seed),
            seed=seed.hex() if now_ms >= reveal_ms(day) else None,
            now=to_text(now_ms),
            closes_at=to_text(opens_ms(day) + DAY_MS),
            reveals_at=to_text(reveal_ms(day)),
            practice_day=last_revealed if can_practise else None,
        )

    async def daily_request(self, guest_id: str, token: str, *, bot_pace_ms: int) -> OpenBriefing:
        today = (await self.day(None)).day
        wanted = daily_table_id(today, token)
        table = await guests.claim_daily_table(self._database, guest_id, today, wanted)
        if table is None:
            raise no_such_guest()
        return OpenBriefing(table, daily_lineup(guest_id, today, "daily", bot_pace_ms))

    async def practice_request(
        self, guest_id: str, token: str, day: str, *, bot_pace_ms: int, request_id: str | None
    ) -> OpenBriefing:
        if (await self.day(day)).seed is None:
            since = reveal_in_words(day, UTC)
            raise Refusal("sealed", f"That day can be practised from {since}, UTC.")
        lineup = daily_lineup(guest_id, day, "practice", bot_pace_ms)
        return OpenBriefing(table_id_for(f"practice:{day}", token, request_id), lineup)

    async def ranking(self, day: str, page: Page, guest_id: str | None) -> Ranking:
        revealed = (await self.day(day)).seed is not None
        players, shown, own = await rankings.read_page(
            self._database, day, offset=page.offset, limit=page.limit, guest=guest_id
        )
        return Ranking(
            day=day,
            players=players,
            entries=[_ranked(game, guest_id, revealed=revealed) for game in shown],
            next=_next_offset(page, players),
            you=None if own is None else _ranked(own, guest_id, revealed=revealed),
            note=RANKING_NOTE,
        )

    async def ranked_guests(self, day: str | None, page: Page) -> RankedGuests:
        day = (await self.day(day)).day
        players, shown, _ = await rankings.read_page(
            self._database, day, offset=page.offset, limit=page.limit, guest=None
        )
        entries = [
            RankedGuest(
                **asdict(g.result), rank=g.rank, name=g.name or None, guest=g.guest, table=g.table
            )
            for g in shown
        ]
        return RankedGuests(day, players, entries, _next_offset(page, players))

    async def history(self, guest_id: str, page: Page) -> History:
        now_ms = self._clock()
        found = await games.search(self._database, games.Filters(guest=guest_id, mode="daily"))
        by_day = {game.day: game for game in found if game.day is not None}
        lengths = streaks([day for day, game in by_day.items() if game.won is not None])
        unfinished = [day for day, game in by_day.items() if game.finished_ms is None]
        still_open = [day for day in unfinished if now_ms < reveal_ms(day)]
        shown, next_offset = page.cut(sorted(by_day, reverse=True)[page.offset :])
        return History(
            streak=live_streak(lengths, day_at(now_ms), still_open),
            longest_streak=max(lengths.values(), default=0),
            days=[_played(day, by_day[day], lengths.get(day, 0)) for day in shown],
            next=next_offset,
        )


def _next_offset(page: Page, players: int) -> int | None:
    return end if (end := page.offset + page.limit) < players else None


def _ranked(game: rankings.RankedGame, guest_id: str | None, *, revealed: bool) -> Ranked:
    you = game.guest == guest_id
    table = game.table if revealed or you else None
    return Ranked(
        **asdict(game.result), rank=game.rank, name=game.name or None, you=you, table=table
    )


def _played(day: str, game: Summary, streak: int) -> PlayedDay:
    if game.won is None:
        return PlayedDay(day, game.table_id, game.phase, None, None)
    result = Result(**{name: getattr(game, name) for name in Result.__struct_fields__})
    return PlayedDay(day, game.table_id, game.phase, result, line_to_share(day, result, streak))
