import asyncio
import random
from collections import Counter

import pytest

from tenthousand.game.times import to_ms
from tests.support.players import ok, refusal
from tests.support.waiting import until

NONE = {"status": "none", "table": None}


async def search(guest, method="GET"):
    return ok(await guest.ask(method, "/v1/matchmaking"))


async def looking(api, count):
    guests = [await api.guest(f"Guest {number}") for number in range(count)]
    for guest in guests:
        await search(guest, "POST")
    return guests


async def table_of(*guests):
    """The one table at which these guests are seated. They all keep asking until then."""

    async def matched():
        tables = {(await search(guest))["table"] for guest in guests}
        return None not in tables and tables

    (table,) = await until(matched)
    return table


async def keep_asking(stack, guests, seconds):
    for _ in range(seconds // 5):
        await stack.serve_for(5)
        await asyncio.gather(*map(search, guests))


@pytest.mark.shared_stack
async def test_four_guests_are_seated_at_once_at_a_classic_table_in_its_briefing(api):
    guests = await looking(api, 4)
    table = await table_of(*guests)
    view = await api.view(table)
    assert (view["mode"], view["preset"], view["phase"]) == ("match", "classic", "briefing")
    assert {seat["name"] for seat in view["seats"]} == {guest.name for guest in guests}
    for method in ("DELETE", "POST"):  # too late to cancel, and a guest has only one ticket
        assert await search(guests[0], method) == {"status": "matched", "table": table}
    await guests[0].do(table, type="leave")
    assert await search(guests[0]) == NONE
    assert (await search(guests[0], "POST"))["status"] == "waiting"


async def test_a_lone_guest_is_told_when_bots_will_come_and_gets_two(api, stack):
    ana = await api.guest()
    assert await search(ana) == await search(ana, "DELETE") == NONE
    assert refusal(await api.http.post("/v1/matchmaking")) == (401, "unauthenticated")
    first = await search(ana, "POST")
    assert 19_000 < to_ms(first["starts_by"]) - to_ms(first["now"]) <= 20_000
    await stack.serve_for(5)
    assert (await search(ana, "POST"))["starts_by"] == first["starts_by"]
    await keep_asking(stack, [ana], 15)
    table = await table_of(ana)
    assert [seat["bot"] for seat in (await api.view(table))["seats"]] == [None, "medium", "medium"]
    assert (await api.log(table))[0]["at"] >= first["starts_by"]


async def test_a_ticket_whose_owner_has_gone_expires_and_one_that_is_cancelled_is_gone(api, stack):
    gone, cancelled, ana, bo = [*await looking(api, 2), await api.guest(), await api.guest("Bo")]
    assert await search(cancelled, "DELETE") == NONE
    await stack.serve_for(5)
    for guest in (ana, bo):
        await search(guest, "POST")
    await keep_asking(stack, [ana, bo], 20)
    view = await api.view(await table_of(ana, bo))
    assert [seat["name"] for seat in view["seats"]] == ["Ana", "Bo"]
    assert await search(gone) == await search(cancelled) == NONE


async def test_a_guest_who_goes_quiet_after_10_s_is_not_seated_with_the_one_who_stays(api, stack):
    ana, gone = await looking(api, 2)
    await keep_asking(stack, [ana, gone], 10)
    await keep_asking(stack, [ana], 10)
    view = await api.view(await table_of(ana))
    assert [seat["guest"] for seat in view["seats"]] == [ana.id, None, None]


async def test_two_minutes_down_drops_nobody_and_parts_nobody(api, stack):
    ana, bo = await looking(api, 2)
    await stack.stop()
    stack.skip(120)
    await stack.start()
    await search(ana)
    await stack.serve_for(5)
    view = await api.view(await table_of(ana, bo))
    assert [seat["guest"] for seat in view["seats"]] == [ana.id, bo.id]


async def test_a_match_that_could_not_be_opened_is_opened_later_and_once(api, stack):
    await stack.stop("tables")
    guests = await looking(api, 4)

    async def chosen_table():
        await asyncio.gather(*map(search, guests))
        return await stack.sql.fetchval("SELECT max(table_id) FROM tickets")

    chosen = await until(chosen_table)
    assert (await search(guests[0]))["status"] == "waiting"
    await stack.restart("scheduler")
    await stack.start("tables")
    assert await table_of(*guests) == chosen
    assert await stack.sql.fetchval("SELECT count(*) FROM games") == 1


async def test_200_guests_some_cancelling_with_two_schedulers_each_get_one_table_or_none(
    api, stack
):
    await stack.start("scheduler 2")
    chance, room = random.Random(0), asyncio.Semaphore(50)
    guests = [await api.guest(f"Guest {number}") for number in range(200)]

    async def ask(guest, method):
        async with room:
            return await search(guest, method)

    async def look(guest, cancels):
        await asyncio.gather(ask(guest, "POST"), ask(guest, "POST"))
        return await ask(guest, "DELETE" if cancels else "GET")

    cancels = [chance.random() < 0.25 for _ in guests]
    answers = dict(zip(guests, await asyncio.gather(*map(look, guests, cancels)), strict=True))
    while waiting := [guest for guest in guests if answers[guest]["status"] == "waiting"]:
        if len(waiting) < 4:
            await stack.serve_for(5)
        answers.update(
            zip(waiting, await asyncio.gather(*(ask(g, "GET") for g in waiting)), strict=True)
        )

    taken = "SELECT body::json ->> 'guest', table_id FROM events WHERE type = 'seat_taken'"
    seats = sorted((guest, table) for guest, table in await stack.sql.fetch(taken) if guest)
    assert seats == sorted(
        (g.id, answer["table"]) for g, answer in answers.items() if answer["table"]
    )
    assert all(answers[guest]["table"] for guest, c in zip(guests, cancels, strict=True) if not c)
    assert max(Counter(table for _, table in seats).values()) == 4
