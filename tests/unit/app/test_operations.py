"""What `tenk admin` does."""

from contextlib import nullcontext

import msgspec
import pytest

from tenthousand.app import restore
from tenthousand.app.guests import Guest
from tenthousand.app.operations import Operations
from tenthousand.bus.messages import Intervene, ReadNames, Update
from tenthousand.runtime.fault import Fault
from tests.support.games import Game, classic
from tests.support.memory import refusal_code


@pytest.fixture
def operations(store, clock, owners):
    return Operations(store, clock, owners)


async def test_an_intervention_finds_its_table_and_says_whether_it_changed_it(
    operations, store, owners
):
    game = store.games["example"] = classic()
    game.intervene("pause")
    for events, changed in (([b"{}"], True), ([], False)):
        owners.update = Update("example", 1, events, msgspec.json.encode(game.view))
        done = await operations.intervene("k7q xm4", "pause", "A dispute")
        assert done == ("example", "paused", changed)
    assert set(owners.asked) == {Intervene("example", "pause", "A dispute")}


async def test_a_bad_request_reaches_no_owner(operations, store, owners):
    store.games["example"] = classic()
    assert await refusal_code(operations.intervene("example", "close", "two\nlines")) == "invalid"
    for unknown in ("AAAAAA", "elsewhere", "no.such.*"):
        assert await refusal_code(operations.intervene(unknown, "close", "Idle")) == "not_found"
        assert await refusal_code(operations.erase_name(unknown)) == "not_found"
    assert owners.asked == []


async def test_a_guest_whose_name_is_erased_keeps_their_token_and_seat(
    operations, guests, store, owners, ana
):
    store.games["lobby"] = Game(people=[ana.id])
    await operations.erase_name(ana.id)
    assert await guests.identify(ana.token) == Guest(ana.id, "")
    assert owners.asked == [ReadNames("lobby")]


async def test_an_auditor_has_one_token_until_it_is_revoked(operations, access):
    token = await operations.add_auditor("Night shift")
    for name in ("Night shift", "two\nlines", ""):
        assert await refusal_code(operations.add_auditor(name)) == "invalid"
    await access.check_search(token)
    await operations.revoke_auditor("Night shift")
    assert await refusal_code(access.check_search(token)) == "unauthenticated"
    assert await refusal_code(operations.revoke_auditor("Night shift")) == "not_found"


@pytest.mark.parametrize(
    ("expiries", "running"), [([None], False), ([5, 5], False), ([5, None], False), ([5, 7], True)]
)
async def test_only_a_worker_that_renews_stops_a_restore(clock, monkeypatch, expiries, running):
    readings, marked_at = iter(expiries), []

    async def latest_worker_expiry(_):
        return next(readings)

    async def mark_running_tables(_, now_ms):
        marked_at.append(now_ms)

    monkeypatch.setattr(restore, "RENEWAL_WAIT_S", 0)
    monkeypatch.setattr(restore.restore, "latest_worker_expiry", latest_worker_expiry)
    monkeypatch.setattr(restore.restore, "mark_running_tables", mark_running_tables)
    with pytest.raises(Fault, match="workers are running") if running else nullcontext():
        await restore.close_running_tables(None, clock)
    assert marked_at == ([] if running else [clock()])
