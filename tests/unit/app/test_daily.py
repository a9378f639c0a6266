"""A day's seed is secret until its reveal, wherever it could show."""

import json

import pytest

from tenthousand.app.daily import Daily
from tenthousand.app.paging import Page
from tenthousand.app.tables import Tables
from tenthousand.game.days import reveal_ms
from tenthousand.game.identifiers import daily_table_id
from tenthousand.game.listings import Result
from tenthousand.rules.dice import commitment
from tenthousand.store import rankings
from tests.support.games import SEED, solo
from tests.support.memory import refusal_code

TODAY, TOMORROW = "2026-03-01", "2026-03-02"


@pytest.fixture
def daily(store, clock):
    store.seeds |= {TODAY: SEED, TOMORROW: SEED[::-1]}
    return Daily(store, clock)


async def test_a_day_shows_its_commitment_and_only_later_its_seed(daily, clock):
    clock.ms = reveal_ms(TODAY) - 1
    day = await daily.day(TODAY)
    assert (day.commitment, day.seed, day.practice_day) == (commitment(SEED), None, None)
    clock.ms += 1
    assert (await daily.day(TODAY)).seed == SEED.hex()
    today = await daily.day(None)
    assert (today.day, today.seed, today.practice_day) == (TOMORROW, None, TODAY)


async def test_days_without_a_game_are_refused_each_for_its_reason(daily, store):
    del store.seeds[TODAY]
    codes = {None: "unavailable", TOMORROW: "not_found", "2026-02-28": "not_found", "x": "invalid"}
    assert {day: await refusal_code(daily.day(day)) for day in codes} == codes


async def test_a_guest_has_one_daily_table_a_day_whichever_token_asks(daily, clock):
    async def table(token, guest="A"):
        return (await daily.daily_request(guest, token, bot_pace_ms=0)).table

    first = await table("token")
    assert first == daily_table_id(TODAY, "token")  # the released terminal game relies on this
    assert first == await table("token") == await table("second") != await table("Bo's", "B")
    clock.ms = reveal_ms(TODAY)
    assert await table("token") != first


async def test_practice_opens_at_the_reveal_and_a_repeated_id_names_the_same_table(daily, clock):
    def practice(request_id):
        return daily.practice_request("A", "token", TODAY, bot_pace_ms=0, request_id=request_id)

    assert await refusal_code(practice("one")) == "sealed"
    clock.ms = reveal_ms(TODAY)
    assert await practice("one") == await practice("one")
    assert len({(await practice(each)).table for each in ("one", "two", None, None)}) == 4


async def test_an_export_ends_with_the_days_seed_once_it_is_revealed(daily, store, clock, owners):
    table, tables = daily_table_id(TODAY, "token"), Tables(store, clock, owners)
    store.games[table] = solo()
    clock.ms = reveal_ms(TODAY) - 1
    log = await tables.log(table, 0)
    assert await tables.export(table) == log
    clock.ms += 1
    *lines, last = await tables.export(table)
    assert (lines, json.loads(last)) == (log, {"table": table, "seed": SEED.hex()})


async def test_a_ranking_hides_others_tables_until_the_reveal(daily, clock, monkeypatch):
    result = Result(won=True, turns=9, total=10_000, used_hints=False)

    async def read_page(*_, guest, **__):
        *shown, own = (rankings.RankedGame(f"t{n}", f"g{n}", "", n, result) for n in (2, 3, 9))
        return rankings.RankingPage(9, shown, own if guest else None)

    monkeypatch.setattr(rankings, "read_page", read_page)
    page = await daily.ranking(TODAY, Page(1, 2), "g9")
    assert [(entry.rank, entry.table) for entry in page.entries] == [(2, None), (3, None)]
    assert (page.players, page.next, page.you.table, page.you.name) == (9, 3, "t9", None)
    clock.ms = reveal_ms(TODAY)
    page = await daily.ranking(TODAY, Page(1, 2), None)
    assert ([entry.table for entry in page.entries], page.you) == (["t2", "t3"], None)
