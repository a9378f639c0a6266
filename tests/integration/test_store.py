"""The store's functions on Postgres. Those that `MemoryStore` stands in for run on both."""

import asyncio

import pytest

from tenthousand.store import actions, days, guests, staff, tickets
from tenthousand.store.database import open_database
from tenthousand.store.tickets import StoredTicket
from tests.support.memory import MemoryStore

DAY = "2026-03-01"


@pytest.fixture
async def postgres(idle_stack):
    async with open_database(idle_stack.settings()) as database:
        yield database


@pytest.fixture(params=["postgres", "memory"])
def database(request, monkeypatch):
    if request.param == "memory":
        return MemoryStore.install(monkeypatch)
    return request.getfixturevalue("postgres")


async def test_guests_and_auditors_are_found_by_token_until_removed(database):
    await guests.add(database, "a", "Ana", "token", 1)
    assert await guests.set_name(database, "a", "", b"hash")
    assert await guests.with_token(database, "token") == ("a", "", False)
    assert await guests.read_names(database, ["a", "b", None]) == {"a": ""}
    await guests.remove(database, "a")
    assert await guests.with_token(database, "token") is None

    done = actions.Action(1, "Olga", "change", "Bo", None)
    assert [await staff.add(database, "auditor", "Bo", t, done) for t in "xy"] == [True, False]
    assert [await staff.name_with(database, "auditor", token) for token in "xy"] == ["Bo", None]
    assert await staff.name_with(database, "operator", "x") is None
    assert [await staff.remove(database, "auditor", "Bo", done) for _ in "12"] == [True, False]


async def test_a_ticket_keeps_its_place_and_counts_while_it_is_seen(database):
    for guest, now_ms in (("a", 10), ("b", 20), ("a", 30)):
        await tickets.add(database, guest, now_ms)
    assert await tickets.count_waiting(database, seen_since_ms=20) == (1, 20)
    assert await tickets.touch(database, "a", 40) == StoredTicket("a", 10, 40, None, False)
    await tickets.remove_matched(database, "a", "elsewhere")
    assert await tickets.count_waiting(database, seen_since_ms=20) == (2, 10)
    await tickets.remove_waiting(database, "a")
    assert await tickets.touch(database, "a", 50) is None
    assert await tickets.count_waiting(database, seen_since_ms=21) == (0, None)


async def test_a_party_is_matched_whole_and_once(postgres):
    for guest in "abc":
        await tickets.add(postgres, guest, 1)
    assert not await tickets.match(postgres, ["a", "gone"], "one")
    racing = (tickets.match(postgres, list(party), party) for party in ("ab", "bc"))
    assert sorted(await asyncio.gather(*racing)) == [False, True]
    await tickets.remove_waiting(postgres, "b")
    await tickets.expire_waiting(postgres, seen_before_ms=2)
    first, second = await tickets.unseated(postgres)
    assert first.table == second.table == first.guest + second.guest


async def test_a_days_seed_stays_and_each_announcement_is_claimed_once(postgres):
    for seed in (b"first", b"second"):
        await days.add_seed(postgres, DAY, seed)
    assert [await days.claim_announcement(postgres, DAY, 0) for _ in range(2)] == [b"first", None]
    for _ in range(2):
        await days.finish_announcement(postgres, DAY, 0)
    assert await days.announcements_made(postgres, fewer_than=2) == {DAY: 1}
    assert await days.claim_announcement(postgres, DAY, 1) == b"first"
