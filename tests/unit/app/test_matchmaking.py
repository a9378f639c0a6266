"""A guest's ticket."""

import asyncio

import pytest

from tenthousand.app import matchmaking
from tenthousand.game.commands import Leave
from tenthousand.game.listings import Search
from tenthousand.game.matching import LONGEST_WAIT_MS, QUIET_MS
from tenthousand.game.times import to_text
from tenthousand.store.tickets import StoredTicket
from tests.support.games import NOON_MS, classic
from tests.support.memory import refusal_code

MATCHED = StoredTicket("A", NOON_MS, NOON_MS, "example", seated=False)
SEATED = MATCHED._replace(seated=True)


@pytest.fixture
def queue(store, clock):
    return matchmaking.Matchmaking(store, clock)


async def test_the_oldest_ticket_that_is_still_there_sets_the_start(queue, clock):
    await queue.take("A")
    clock.ms += QUIET_MS
    search = await queue.take("B")
    assert (search.waiting, search.starts_by) == (2, to_text(NOON_MS + LONGEST_WAIT_MS))
    clock.ms += 1
    search = await queue.take("B")
    assert (search.waiting, search.starts_by) == (1, to_text(NOON_MS + QUIET_MS + LONGEST_WAIT_MS))


async def test_a_waiting_ticket_is_cancelled(queue, store):
    await queue.take("A")
    assert (await queue.cancel("A"), store.tickets) == (Search("none", None), {})


async def test_a_cancel_after_the_match_waits_for_the_table(queue, store):
    store.tickets["A"] = MATCHED
    cancelling = asyncio.create_task(queue.cancel("A"))
    await asyncio.sleep(0)
    assert not cancelling.done()
    store.tickets["A"], store.games["example"] = SEATED, classic()
    assert await cancelling == Search("matched", "example")


async def test_a_cancel_gives_up_if_the_table_never_opens(queue, store, monkeypatch):
    monkeypatch.setattr(matchmaking, "CANCEL_TIMEOUT_S", 0.01)
    store.tickets["A"] = MATCHED
    assert await refusal_code(queue.cancel("A")) == "unavailable"
    assert store.tickets == {"A": MATCHED}


@pytest.mark.parametrize(
    "end", [lambda game: game.intervene("close"), lambda game: game.send("A", Leave())]
)
async def test_a_ticket_is_used_up_when_its_game_is_over_for_its_guest(queue, store, end):
    store.tickets["A"], store.games["example"] = SEATED, classic()
    assert await queue.look("A") == Search("matched", "example")
    end(store.games["example"])
    assert (await queue.look("A"), store.tickets) == (Search("none", None), {})
