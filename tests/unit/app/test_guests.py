"""Naming, listing and erasing."""

import pytest

from tenthousand.app.guest_tables import GuestTables
from tenthousand.app.guests import RECENTLY_FINISHED_MS, Guest
from tenthousand.app.paging import Page
from tenthousand.app.tables import Tables
from tenthousand.bus.messages import GuestCommand, ReadNames
from tests.support.games import Game
from tests.support.memory import refusal_code


@pytest.fixture
def lobby(store, ana):
    store.games["lobby"] = Game(people=[ana.id])


@pytest.mark.parametrize("name", ["", " ", "x" * 33, "two\nlines", "\u3164", "a\u202eb"])
async def test_a_bad_name_is_never_stored(guests, store, ana, name):
    assert await refusal_code(guests.create(name)) == "invalid"
    assert await refusal_code(guests.rename(ana, name)) == "invalid"
    assert store.names == {ana.id: "Ana"}


async def test_a_new_name_reaches_running_and_recent_tables(
    guests, store, owners, clock, ana, lobby
):
    store.games["closed"] = Game(people=[ana.id])
    store.games["closed"].intervene("close")
    clock.ms += RECENTLY_FINISHED_MS
    assert await guests.rename(ana, " Ann ") == Guest(ana.id, "Ann")
    assert set(owners.asked) == {ReadNames("lobby"), ReadNames("closed")}
    clock.ms += 1
    await guests.rename(ana, "Annie")
    assert owners.asked[2:] == [ReadNames("lobby")]


async def test_a_guests_tables_come_in_pages(store, clock, owners, ana):
    pages = GuestTables(store, clock, Tables(store, clock, owners))
    store.games |= {table: Game(people=["host", ana.id]) for table in "abc"}
    first, _ = await pages.page(ana.id, Page(0, 2), running=True)
    last, _ = await pages.page(ana.id, Page(first.next, 2), running=True)
    assert [table.id for table in first.tables + last.tables] == ["c", "b", "a"]
    assert last.next is None
    assert (last.tables[0].seat, [seat.name for seat in last.tables[0].seats]) == (1, [None, "Ana"])


async def test_erasing_takes_the_name_and_the_ticket_then_the_seats_then_the_token(
    guests, store, owners, clock, ana, lobby
):
    await store.tickets_add(ana.id, clock())
    steps = []

    async def ask(request):
        steps.append((type(request), store.tickets.copy(), await guests.identify(ana.token)))

    owners.ask = ask
    await guests.erase(ana)
    assert steps == [(ReadNames, {}, Guest(ana.id, "")), (GuestCommand, {}, Guest(ana.id, ""))]
    assert await refusal_code(guests.identify(ana.token)) == "unauthenticated"


@pytest.mark.parametrize("failing", [ReadNames, GuestCommand])
async def test_an_erasure_that_failed_halfway_can_be_repeated(
    guests, store, owners, ana, lobby, failing
):
    owners.refuse[failing] = "unavailable"
    assert await refusal_code(guests.erase(ana)) == "unavailable"
    await guests.erase(await guests.identify(ana.token))
    leave = owners.asked[-1]
    assert (leave.table, leave.guest, leave.body) == ("lobby", ana.id, b'{"type":"leave"}')
    assert store.names == {}


async def test_a_guest_whom_the_host_has_just_removed_is_erased(guests, store, owners, ana, lobby):
    owners.refuse[GuestCommand] = "not_seated"
    await guests.erase(ana)
    assert store.names == {}


async def test_a_list_waits_for_a_silent_owner_only_once(store, owners, clock, ana):
    for table in ("first", "second", "third"):
        store.games[table] = Game(people=[ana.id], bots=["easy"]).begin(first=0)
    guest_tables = GuestTables(store, clock, Tables(store, clock, owners))
    listed, _ = await guest_tables.page(ana.id, Page(0, 20), running=True)
    assert [table.your_turn for table in listed.tables] == [True] * 3
    assert len(owners.asked) == 1
