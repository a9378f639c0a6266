"""The Python client's socket for many tables."""

import asyncio
import json
import re
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import pytest

from tenthousand import client as tenk
from tenthousand.app.tables import Tables
from tenthousand.bus.owners import Owners
from tenthousand.refusal import unavailable
from tenthousand.runtime.tasks import background
from tenthousand_gateway import limits
from tenthousand_gateway.live.fan_out import FanOut
from tests.support.guards import HOUR_MS, few, metric
from tests.support.players import QUICK, ok
from tests.support.proxy import Proxy
from tests.support.table_faults import hold_up, lose_events_from
from tests.support.waiting import WAIT_TIMEOUT_S, until

A_FRAME = b"\x81"  # how any text frame starts. The rest of a client's is masked.


class Reader:
    """It reads only while the test waits for something, so the test knows what is still unread."""

    def __init__(self, tables):
        self.tables = tables
        self.heard = []

    async def until(self, condition):
        async with asyncio.timeout(WAIT_TIMEOUT_S):
            while not condition():
                self.heard.append(await anext(self.tables.news()))

    async def next(self, table, kind):
        count = len(self.of(table, kind))
        await self.until(lambda: len(self.of(table, kind)) > count)
        return self.of(table, kind)[-1]

    async def answers(self, table):
        await self.until(lambda: not self.tables.waiting(table))

    async def reaches(self, table, log):
        await self.until(lambda: self.events(table)[-1:] == log[-1:])

    def of(self, table, kind):
        about = [each for each in self.heard if isinstance(each, tenk.TableNews)]
        return [e.news for e in about if e.table_id == table and isinstance(e.news, kind)]

    def events(self, table):
        return [json.loads(line) for update in self.of(table, tenk.Update) for line in update.lines]


@asynccontextmanager
async def reading(url, guest=None, **options):
    async with tenk.Client(url) as client:
        if guest:
            client.guest = tenk.Identity(guest.id, guest.name, guest.token)
        async with tenk.ManyTables(client, **options) as tables:
            yield tables, Reader(tables)


async def lobbies(api, count):
    ana = await api.guest()
    return ana, *[(await ana.open())["id"] for _ in range(count)]


async def test_each_table_resumes_and_each_command_counts_once_through_cuts(stack, api):
    ana, whole, rest, new, unfollowed = await lobbies(api, 4)
    async with Proxy(stack.url) as link, reading(link.url, ana) as (tables, reader):
        await tables.follow(whole)
        await tables.follow(rest, after=1, after_hash=(await api.log(rest))[0]["hash"])
        await tables.follow(new, after=None)
        await reader.until(lambda: all(reader.of(t, tenk.Present) for t in (whole, rest, new)))
        starts = {whole: 0, rest: 1, new: len(await api.log(new))}

        link.cut_before = A_FRAME
        await tables.send(whole, tenk.AddBot("easy"))
        await reader.answers(whole)
        link.cut_after = A_FRAME
        await tables.send(unfollowed, tenk.AddBot("hard", id="mine"))
        await api.view_when(unfollowed, lambda view: len(view["seats"]) == 2)
        link.cut()
        for table in starts:
            await ana.do(table, type="add_bot", bot="medium")
        await reader.until(lambda: link.refused_connections)
        assert tables.waiting(unfollowed)
        link.restore()
        await reader.answers(unfollowed)
        assert reader.heard[-1].command == "mine"
        assert [seat.bot for seat in reader.heard[-1].news.table.seats] == [None, "hard"]

        # A reader that gives up waiting loses nothing.
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(reader.until(lambda: False), 0.01)
        for table, after in starts.items():
            await ana.do(table, type="add_bot", bot="expert")
            await reader.reaches(table, log := await api.log(table))
            assert reader.events(table) == log[after:]
    assert reader.of(unfollowed, tenk.Update) == []
    assert len((await api.view(whole))["seats"]) == 4
    assert reader.heard.count(tenk.Disconnected()) >= 3
    assert reader.heard.count(tenk.Connected()) >= 4


@pytest.mark.parametrize("unfollows", [True, False])
@pytest.mark.shared_stack
async def test_frames_on_their_way_do_not_reach_a_later_follow(gateway_url, api, unfollows):
    ana, table = await lobbies(api, 1)
    async with reading(gateway_url, ana) as (tables, reader):
        await tables.follow(table)
        await reader.next(table, tenk.Present)
        # The socket sends this command's events before it acts on the frames after the command.
        await tables.send(table, tenk.AddBot("easy"))
        if unfollows:
            await tables.unfollow(table)
        await tables.follow(table, after=1)
        reader.heard.clear()
        await tables.send(table, tenk.AddBot("hard"))
        await reader.answers(table)
    log = await api.log(table)
    assert [event["bot"] for event in log[-2:]] == ["easy", "hard"]
    assert reader.events(table) == log[1:]
    assert len(reader.of(table, tenk.Answered)) == 1


@pytest.mark.shared_stack
async def test_presence_follows_the_programs_choice_and_an_unfollow_ends_the_news(gateway_url, api):
    ana, table = await lobbies(api, 1)
    async with reading(gateway_url, ana) as (tables, reader), api.socket(table) as watcher:
        await tables.follow(table, present=False)
        assert (await reader.next(table, tenk.Present)).seats == []
        await tables.follow(table)
        await reader.until(lambda: tenk.Present([0]) in reader.of(table, tenk.Present))
        await watcher.shows_present([0])
        await ana.do(table, type="add_bot", bot="easy")
        await tables.unfollow(table)
        await watcher.shows_present([])
        reader.heard.clear()
        await tables.send(table, tenk.Roll(1, id="early"))
        await reader.answers(table)
    (only,) = reader.heard
    assert (only.command, only.news.code) == ("early", "wrong_phase")


@pytest.mark.shared_stack
async def test_a_guest_hears_of_their_seat_and_turn_without_following(gateway_url, api):
    ana = await api.guest()
    async with reading(gateway_url, ana) as (tables, reader):
        await reader.until(lambda: reader.heard == [tenk.Connected()])
        table = (await ana.open(preset="solo", bots=["easy"]))["id"]
        await reader.next(table, tenk.Seated)
        await tables.send(table, tenk.Start())
        await tables.send(table, tenk.Ready())
        await reader.next(table, tenk.YourTurn)
    assert (await api.view(table))["turn"]["seat"] == 0


async def test_a_table_that_is_refused_or_slow_holds_up_no_other(stack, api, monkeypatch):
    ana, slow, failing, sound = await lobbies(api, 3)
    missing, current, failures = "0" * len(sound), Tables.current, []

    async def fail(self, table):
        if table == failing and not release.is_set():
            failures.append(table)
            raise unavailable()
        return await current(self, table)

    monkeypatch.setattr(Tables, "current", fail)
    release = hold_up(monkeypatch, Tables, "current", slow)
    async with reading(stack.url) as (tables, reader):
        for table in (slow, failing, missing, sound):
            await tables.follow(table)
        await reader.until(lambda: len(failures) >= 2 and reader.of(missing, tenk.Dropped))
        await ana.do(sound, type="add_bot", bot="easy")
        await reader.reaches(sound, await api.log(sound))
        assert reader.events(slow) == reader.events(failing) == []
        release.set()
        for table in (slow, failing):
            await reader.reaches(table, log := await api.log(table))
            assert reader.events(table) == log
    assert [each.problem.code for each in reader.of(missing, tenk.Dropped)] == ["not_found"]
    assert reader.of(failing, tenk.Disconnected)
    assert tenk.Disconnected() not in reader.heard


async def test_a_command_that_is_lost_with_its_follow_is_sent_again(stack, api, monkeypatch):
    ana, table = await lobbies(api, 1)
    fan_outs, follow, ask, asked = set(), FanOut.follow, Owners.ask, []

    def note_fan_out(self, *arguments, **options):
        fan_outs.add(self)
        return follow(self, *arguments, **options)

    async def lose_the_first(self, request, *others):
        if getattr(request, "id", None) == "mine" and not asked:
            asked.append(request)
            fan_outs.pop()._close_followers(table)
            await asyncio.Future()
        return await ask(self, request, *others)

    monkeypatch.setattr(FanOut, "follow", note_fan_out)
    monkeypatch.setattr(Owners, "ask", lose_the_first)
    async with reading(stack.url, ana) as (tables, reader):
        await tables.follow(table)
        await tables.send(table, tenk.AddBot("easy", id="mine"))
        await reader.answers(table)
    assert asked
    assert reader.events(table) == await api.log(table)
    assert reader.events(table)[-1]["bot"] == "easy"


async def test_frames_over_the_rate_limit_are_sent_again_in_order(
    gateway_with, idle_stack, monkeypatch
):
    monkeypatch.setattr("tenthousand.client.sending.LONGEST_PAUSE_S", 0.5)
    api = await gateway_with("tables", COMMANDS=few(limits.COMMANDS, 1))
    ana, first, second = await lobbies(api, 2)
    refusals = metric("tenk_refusals_total", code="rate_limited")

    async def allow_a_frame_after_each_refusal():
        seen = refusals
        while True:
            await until(lambda seen=seen: metric("tenk_refusals_total", code="rate_limited") > seen)
            seen = metric("tenk_refusals_total", code="rate_limited")
            idle_stack.skip(HOUR_MS / 1000)

    async with (
        reading(idle_stack.url, ana) as (tables, reader),
        background(allow_a_frame_after_each_refusal()),
        api.socket(first) as watcher,
    ):
        await tables.follow(first)
        await reader.next(first, tenk.Present)
        await watcher.shows_present([0])
        await tables.unfollow(first)
        await tables.follow(second)
        for bot in ("easy", "hard"):
            await tables.send(second, tenk.AddBot(bot))
        await reader.answers(second)
        async with background(reader.until(lambda: False)):
            await watcher.shows_present([])
    assert metric("tenk_refusals_total", code="rate_limited") >= refusals + 3
    assert [event["bot"] for event in reader.events(second)[-2:]] == ["easy", "hard"]


async def test_after_a_restore_only_the_table_that_lost_events_starts_again(stack, api):
    ana, damaged, intact = await lobbies(api, 2)
    (lost,) = (await ana.do(damaged, type="add_bot", bot="easy"))["events"]
    async with reading(stack.url) as (tables, reader):
        for table in (damaged, intact):
            await tables.follow(table)
            await reader.next(table, tenk.Update)
        before = reader.events(damaged)
        await lose_events_from(stack, damaged, lost["seq"])
        for table, earlier in ((damaged, before), (intact, [])):
            await api.view_when(table, lambda view: view["closed_as"] == "restored")
            await reader.reaches(table, log := await api.log(table))
            assert reader.events(table) == earlier + log

        await tables.follow(damaged, after=lost["seq"], after_hash=lost["hash"])
        assert (await reader.next(damaged, tenk.Dropped)).problem.code == "invalid"


async def test_the_notice_is_reported_even_if_it_changed_during_an_outage(stack, operator):
    notices, path = [], "/v1/operator/maintenance"
    async with (
        Proxy(stack.url) as link,
        reading(link.url, on_notice=notices.append) as (_, reader),
        background(reader.until(lambda: False)),
    ):
        await until(lambda: notices)
        ok(await operator.ask("PUT", path, json={"message": "Soon.", "closed": False}))
        await until(lambda: len(notices) == 2)
        link.cut()
        assert (await operator.ask("DELETE", path)).is_success
        link.restore()
        await until(lambda: len(notices) == 3)
    assert [notice.message for notice in notices] == [None, "Soon.", None]


@pytest.mark.shared_stack
async def test_a_mistake_is_refused_with_its_cause_and_never_waited_on(gateway_url, api):
    ana, table = await lobbies(api, 1)
    async with reading(gateway_url, ana) as (tables, reader):
        with pytest.raises(tenk.Refusal, match="no table with the id"):
            await tables.follow("K7QXM4")
        with pytest.raises(tenk.Refusal, match=">= 0"):
            await tables.follow(table, after=-1)
        with pytest.raises(tenk.Refusal, match="at most 16384 bytes"):
            await tables.send(table, tenk.AddBot("x" * 16_320))
        assert not tables.waiting(table)
        assert (await ana.ask("DELETE", "/v1/guests/me")).is_success
        with pytest.raises(tenk.Refusal, match="belongs to no guest"):
            await reader.until(lambda: False)


async def test_the_manuals_program_follows_the_listed_games_to_their_ends(stack, api):
    manual = (Path(__file__).parents[2] / "docs/clients.md").read_text()
    program = re.search(r"### `ManyTables.*?```python\n(.*?)```", manual, re.DOTALL)[1]
    games = [await api.game(rules=QUICK, listing="watch") for _ in range(2)]
    command = (sys.executable, "-u", "-c", program, stack.url)
    process = await asyncio.create_subprocess_exec(*command, stdout=asyncio.subprocess.PIPE)
    try:
        async with asyncio.timeout(WAIT_TIMEOUT_S * 2):
            await process.stdout.readline()
            views = [await game.finish() for game in games]
            said = (await process.communicate())[0].decode().splitlines()
    finally:
        if process.returncode is None:
            process.kill()
            await process.wait()
    assert process.returncode == 0
    for view in views:
        assert f"{view['id']} {[(seat['label'], seat['total']) for seat in view['seats']]}" in said
