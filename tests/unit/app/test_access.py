"""Who may see a daily table, and who may search games."""

import pytest

from tenthousand.app.access import Access
from tenthousand.app.game_search import GameSearch
from tenthousand.game.days import opens_ms, reveal_ms
from tenthousand.game.identifiers import daily_table_id
from tenthousand.store import games
from tests.support.memory import refusal_code

TODAY = "2026-03-01"


async def test_a_daily_table_is_sealed_to_all_but_its_player_and_operators_until_the_reveal(
    access, guests, store, clock, ana
):
    table, bo = daily_table_id(TODAY, ana.token), await guests.create("Bo")
    store.staff["auditor"]["Night shift"] = "auditor"
    clock.ms = reveal_ms(TODAY) - 1
    await access.check_table(table, ana.token)
    await access.check_table(table, "operator")
    others = (None, "", bo.token, "auditor", "not ASCII: é")
    for token in others:
        assert await refusal_code(access.check_table(table, token)) == "sealed"
    clock.ms += 1
    for token in others:
        await access.check_table(table, token)


async def test_an_erased_guests_token_opens_nothing(access, guests, ana):
    await guests.erase(ana)
    table = daily_table_id(TODAY, ana.token)
    assert await refusal_code(access.check_table(table, ana.token)) == "unauthenticated"


async def test_a_token_is_a_guests_an_operators_or_refused(access, ana):
    assert await access.optional_guest(ana.token) == ana.id
    assert await access.optional_guest("operator") is None
    assert await access.optional_guest(None) is None
    assert await refusal_code(access.optional_guest("unknown")) == "unauthenticated"


@pytest.mark.parametrize("token", [None, "", "None"])
async def test_without_an_operators_token_nobody_is_an_operator(store, clock, guests, token):
    assert not await Access(store, clock, guests, None).is_operator(token)


async def test_an_auditors_search_leaves_out_sealed_days(access, store, clock, ana, monkeypatch):
    searched = []

    async def search(_, filters, limit):
        searched.append(filters)
        return []

    monkeypatch.setattr(games, "search", search)
    find = GameSearch(store, clock, access).find
    store.staff["auditor"]["Night shift"] = "auditor"
    clock.ms = reveal_ms(TODAY) - 1
    await find("auditor", {"code": "k7q-xm4"}, 5)
    await find("operator", {"until": TODAY}, 5)
    assert searched == [
        games.Filters(code="K7QXM4", first_sealed_day=TODAY),
        games.Filters(until=opens_ms("2026-03-02")),
    ]
    assert await refusal_code(access.check_search(ana.token)) == "unauthenticated"
    for filters in ({"first_sealed_day": "2999-01-01"}, {"mode": "any"}, {"before": "1"}):
        assert await refusal_code(find("auditor", filters, 5)) == "invalid"
