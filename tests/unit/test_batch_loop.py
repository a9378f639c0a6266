"""The table worker's loop, with plain values in place of Postgres and NATS."""

import asyncio
import json
import math
from collections import defaultdict

import pytest

from tenthousand.bus import subjects
from tenthousand.bus.messages import (
    MAX_BATCH_BYTES,
    CheckHint,
    GuestCommand,
    OpenLobby,
    ReadNames,
    ReadView,
    Refused,
    Sender,
    WakeUp,
    decode_answers,
)
from tenthousand.bus.owners import PARTITIONS, partition_of
from tenthousand.bus.questions import rules_decoder
from tenthousand.bus.uptime import Uptime
from tenthousand.game.opening import Setting
from tenthousand.refusal import Problem
from tenthousand.rules.ruleset import PRESETS
from tenthousand.store.database import StoreFailed
from tenthousand_tables.batch_loop import (
    MAX_QUEUED_PER_PARTITION,
    MAX_QUEUED_PER_TABLE,
    BatchLoop,
    Io,
)
from tenthousand_tables.bots.preparing import MAX_LOBBY_EVENTS
from tenthousand_tables.ownership.partition import Partition
from tenthousand_tables.table import BotReply, Job

GATEWAY, COMMAND_LINE = Sender("gateway", gets_updates=True), Sender("tenk", gets_updates=False)
SETTING = Setting("classic", PRESETS["classic"].rules, bot_pace_ms=0)


def store_failure(sqlstate):
    error = OSError("no")
    error.sqlstate = sqlstate
    return StoreFailed(error)


class Worker:
    def __init__(self):
        self.partitions = {n: Partition(n, 1, 0, math.inf) for n in range(PARTITIONS)}
        self.names = {"ana": "Ana", "bo": "Bo"}
        self.commits, self.loads, self.bot_requests, self.fallbacks = [], [], [], []
        self.published, self.prepared = defaultdict(list), []
        self.bot_replies = asyncio.Queue()
        self.failure = lambda writes: None
        self.fenced, self.slow_to_load = set(), set()
        self.now_ms = 1_800_000_000_000
        io = Io(self.commit, self.publish, self.load, None, self.ask_bot, self.report, lambda: None)
        self.loop = BatchLoop(self.partitions, io, self.clock, Uptime(self.clock))

    def clock(self):
        return self.now_ms

    async def commit(self, writes):
        if failure := self.failure(writes):
            raise failure
        self.commits.append(writes)
        return {write.partition for write in writes} - self.fenced

    async def publish(self, subject, payload):
        assert len(payload) <= MAX_BATCH_BYTES
        if subject == subjects.PREPARE_RULES:
            self.prepared += [rules.target for rules in rules_decoder.decode(payload)]
        else:
            self.published[subject].append([answer.result for answer in decode_answers(payload)])

    async def load(self, slot):
        self.loads.append(slot.id)
        while slot.id in self.slow_to_load:  # noqa: ASYNC110
            await asyncio.sleep(0)
        for job in slot.jobs:
            job.names = dict(self.names)
        if slot.table:
            slot.table.keep_seated_names(self.names)

    async def ask_bot(self, state):
        self.bot_requests.append(state.decision)
        return BotReply(state.id, state.bot_to_move, state.decision, await self.bot_replies.get())

    async def report(self, reply, reason):
        self.fallbacks.append((reply.decision, reason.code))

    async def run(self, *requests, sender=GATEWAY, rounds=8):
        """Submit the requests together, and keep only what then happens."""
        self.commits.clear(), self.loads.clear(), self.published.clear()
        for number, request in enumerate(requests):
            self.loop.submit(Job(request, sender, number))
        for _ in range(rounds):
            await self.loop.run_round()
            await asyncio.sleep(0)

    async def open(self, *tables, bots=()):
        await self.run(*(OpenLobby(table, SETTING, "ana", bots) for table in tables))

    def results(self, subject=GATEWAY.inbox):
        return [result for message in self.published[subject] for result in message]

    def codes(self):
        return [each.problem.code if isinstance(each, Refused) else "ok" for each in self.results()]

    def slot(self, table):
        return self.partitions[partition_of(table)].slots.get(table)

    def tables_by_commit(self):
        return [[write.table for write in writes] for writes in self.commits]


def command(table, kind, guest="ana", id=None, **fields):  # noqa: A002
    body = json.dumps({"type": kind, "id": id or kind, **fields}).encode()
    return GuestCommand(table, guest, id or kind, body)


def add_bot(table, id="a"):  # noqa: A002
    return command(table, "add_bot", id=id, bot="easy")


@pytest.fixture
async def worker():
    worker = Worker()
    await worker.open("a", "b", "c")
    return worker


async def test_a_round_makes_one_commit_and_one_message_and_needs_no_task(worker):
    await worker.run(add_bot("a"), add_bot("b"), add_bot("c"), rounds=1)
    assert worker.tables_by_commit() == [["a", "b", "c"]]
    assert not worker.loads
    assert list(worker.published) == [subjects.UPDATES]
    (updates,) = worker.published[subjects.UPDATES]
    assert [(each.table, each.seq, each.command) for each in updates] == [
        (table, 3, "a") for table in "abc"
    ]


async def test_a_tables_second_change_waits_for_the_next_round(worker):
    await worker.run(add_bot("a", "1"), add_bot("a", "2"), add_bot("b"))
    assert worker.tables_by_commit() == [["a", "b"], ["a"]]
    partition = worker.slot("a").partition
    assert [writes[0].first_position for writes in worker.commits] == [3, 4]
    assert (partition.committed, partition.queued) == (4, 0)


async def test_views_and_refusals_share_a_round_and_go_only_to_their_sender(worker):
    await worker.run(*[ReadView("a")] * 3, command("a", "ready"), ReadView("a"), rounds=2)
    assert worker.loads == ["a"]
    assert worker.codes() == ["ok", "ok", "ok", "wrong_phase", "ok"]
    assert (worker.commits, list(worker.published)) == ([], [GATEWAY.inbox])


async def test_a_view_that_follows_a_command_shows_it(worker):
    await worker.run(add_bot("a"), ReadView("a"))
    assert [update.seq for update in worker.results()] == [3]


async def test_a_sender_that_is_no_gateway_gets_its_own_copy(worker):
    await worker.run(add_bot("a"), sender=COMMAND_LINE)
    assert worker.results(COMMAND_LINE.inbox) == worker.results(subjects.UPDATES) != []


async def test_a_repeated_command_stores_nothing_and_names_its_first_events(worker):
    await worker.run(add_bot("a"), add_bot("a", "other"), command("a", "start", id="a"))
    (repeat,) = worker.results()
    assert (repeat.seq, repeat.events, repeat.repeats) == (4, [], (3, 3))
    assert len(worker.commits) == 2


async def test_nothing_is_applied_or_published_before_the_commit(worker):
    seen = []
    worker.failure = lambda _: seen.append(
        (worker.slot("a").table.state.seq, len(worker.published))
    )
    await worker.run(add_bot("a"))
    assert seen == [(2, 0)]
    assert worker.slot("a").table.state.seq == 3


async def test_a_table_that_is_loading_holds_up_no_other(worker):
    worker.slow_to_load = {"a"}
    await worker.run(command("a", "join", "bo"), add_bot("a"), add_bot("b"))
    assert worker.tables_by_commit() == [["b"]]
    worker.slow_to_load = set()
    await worker.run()
    names = [
        seat["name"] for seat in json.loads(worker.results(subjects.UPDATES)[-1].view)["seats"]
    ]
    assert names == ["Ana", "Bo", "Easy bot"]


async def test_a_new_name_is_news_and_an_erased_guest_is_refused(worker):
    worker.names = {"ana": "Anna"}
    await worker.run(ReadNames("a"), command("a", "join", "bo"))
    (update,) = worker.results(subjects.UPDATES)
    assert (update.events, json.loads(update.view)["seats"][0]["name"]) == ([], "Anna")
    assert worker.codes() == ["unauthenticated"]


async def test_an_unknown_table_is_refused_and_leaves_nothing_in_memory(worker):
    await worker.run(ReadView("unknown"))
    assert (worker.codes(), worker.slot("unknown")) == (["not_found"], None)


async def test_one_table_whose_rows_are_refused_does_not_fail_the_others(worker):
    worker.failure = lambda writes: any(w.table == "b" for w in writes) and store_failure("23505")
    await worker.run(add_bot("a"), add_bot("b"), ReadView("b"), add_bot("c"))
    assert [update.table for update in worker.results(subjects.UPDATES)] == ["a", "c"]
    assert (worker.codes(), worker.slot("b")) == (["unavailable"] * 2, None)
    assert all(partition.held for partition in worker.partitions.values())


async def test_a_commit_in_doubt_gives_up_its_partitions_and_shows_nothing(worker):
    worker.failure = lambda _: store_failure("08006")
    await worker.run(add_bot("a"), add_bot("b"))
    assert (worker.codes(), worker.results(subjects.UPDATES)) == (["unavailable"] * 2, [])
    lost = {number for number, each in worker.partitions.items() if not each.held}
    assert lost == {partition_of("a"), partition_of("b")}
    await worker.run(ReadView("a"), ReadView("c"))
    assert worker.codes() == ["unavailable", "ok"]


async def test_a_fenced_write_is_not_shown(worker):
    worker.fenced = {partition_of("a")}
    await worker.run(add_bot("a"), add_bot("b"))
    assert [update.table for update in worker.results(subjects.UPDATES)] == ["b"]
    assert (worker.codes(), worker.partitions[partition_of("a")].held) == (["unavailable"], False)


async def test_a_bug_at_one_table_stops_no_other(worker):
    worker.slot("a").table.receipts = None
    await worker.run(add_bot("a"), add_bot("b"))
    assert (worker.codes(), worker.tables_by_commit()) == (["unavailable"], [["b"]])


async def test_a_partition_that_is_leaving_or_not_held_takes_no_job(worker):
    worker.partitions[partition_of("a")].leaving = True
    del worker.partitions[partition_of("b")]
    await worker.run(ReadView("a"), ReadView("b"), ReadView("c"))
    assert worker.codes() == ["unavailable", "unavailable", "ok"]


async def test_each_table_and_each_partition_has_a_bound(worker):
    await worker.run(*[command("a", "ready")] * (MAX_QUEUED_PER_TABLE + 2))
    assert worker.codes().count("unavailable") == 2
    neighbours = [table for table in map(str, range(40_000)) if partition_of(table) == 0]
    await worker.run(*map(ReadNames, neighbours[: MAX_QUEUED_PER_PARTITION + 3]))
    assert worker.codes().count("unavailable") == 3


async def test_a_flood_of_views_leaves_room_for_a_move(worker):
    await worker.run(*[ReadView("a")] * 2 * MAX_QUEUED_PER_TABLE, add_bot("a"))
    assert worker.codes().count("ok") == MAX_QUEUED_PER_TABLE // 2
    assert worker.tables_by_commit() == [["a"]]


async def test_answers_that_quote_large_commands_are_split_and_all_arrive(worker):
    await worker.run(*[command("a", "add_bot", bot="x" * 16_000)] * 100)
    assert worker.codes() == ["invalid"] * 100
    assert len(worker.published[GATEWAY.inbox]) > 1


async def test_a_view_has_a_new_name_even_if_its_rename_message_was_lost(worker):
    worker.names["ana"] = "Anna"
    await worker.run(ReadView("a"))
    assert json.loads(worker.results()[0].view)["seats"][0]["name"] == "Anna"


async def test_an_early_wake_up_is_put_off_and_makes_no_event(worker):
    worker.now_ms += 2 * 3_600_000
    await worker.run(WakeUp("a"))  # no gateway has been heard, so this is an outage
    ((write,),) = worker.commits
    assert (write.events, write.moves_wake_up) == ((), True)
    assert worker.slot("a").table.wake_ms == write.wake_ms > worker.now_ms


async def test_a_spoilt_table_closes_before_a_command_but_not_for_a_view(worker):
    worker.slot("a").table.spoilt = True
    await worker.run(ReadView("a"))
    assert not worker.commits
    await worker.run(add_bot("a"))
    (update,) = worker.results(subjects.UPDATES)
    assert (json.loads(update.events[0])["type"], update.command) == ("table_closed", None)
    assert worker.codes() == ["wrong_phase"]


async def test_a_bot_is_asked_once_for_each_decision_and_the_fallback_is_reported(worker):
    await worker.open("bots", bots=("easy",))
    await worker.run(command("bots", "start"), command("bots", "ready"))
    table = worker.slot("bots").table
    while not table.state.bot_to_move:
        await worker.run(ReadView("bots"))
        turn = json.loads(worker.results()[0].view)["turn"]
        keep = turn["keeps"][-1]["dice"] if turn["keeps"] else []
        decision = turn["decision"]
        await worker.run(command("bots", "roll", id=str(decision), decision=decision, keep=keep))
    decision = table.state.decision
    await worker.run(WakeUp("bots"), ReadNames("bots"))
    assert worker.bot_requests == [decision]
    await worker.run(BotReply("bots", "easy", decision - 1, b""), sender=None)  # from a lost lease
    assert (worker.bot_requests, worker.commits) == ([decision], [])
    worker.bot_replies.put_nowait(Problem("late", "No answer."))
    await worker.run()
    assert json.loads(worker.results(subjects.UPDATES)[0].events[0])["by"] == "fallback"
    assert worker.fallbacks == [(decision, "late")]
    assert worker.bot_requests[1:] == ([table.state.decision] if table.state.bot_to_move else [])


def set_target(table, target, **others):
    return command(table, "set_rules", id=str(target), rules={"target": target, **others})


async def test_house_rules_are_announced_once_expert_or_hints_will_need_them(worker):
    await worker.open("plain", bots=("expert",))
    await worker.run(command("plain", "start"), set_target("a", 3_000), add_bot("a"))
    assert worker.prepared == []
    await worker.run(command("a", "add_bot", bot="expert"))
    await worker.run(set_target("b", 4_000, hints=True))
    assert worker.prepared == [3_000, 4_000]
    await worker.run(command("a", "start"), command("a", "ready"))
    assert (worker.prepared, worker.slot("a").table.state.phase) == (
        [3_000, 4_000, 3_000],
        "playing",
    )


async def test_a_host_who_keeps_changing_the_rules_has_only_a_few_and_the_last_prepared(worker):
    await worker.open("busy", bots=("expert",))
    for target in range(2_000, 4_050, 50):
        await worker.run(set_target("busy", target))
    await worker.run(command("busy", "start"))
    assert 1 < len(worker.prepared) <= MAX_LOBBY_EVENTS
    assert worker.prepared[-1] == 4_000


async def test_a_hint_is_checked_with_no_commit(worker):
    await worker.run(*(command(table, "set_rules", rules={"hints": True}) for table in "ab"))
    await worker.run(add_bot("a"), command("a", "start"), command("a", "ready"))
    table = worker.slot("a").table
    while table.state.bot_to_move:
        worker.bot_replies.put_nowait(b"")  # the fallback plays
        await worker.run()
    decision = table.state.decision
    asked = [("ana", None), ("ana", decision), ("ana", decision - 1), ("bo", decision)]
    await worker.run(*(CheckHint("a", *each) for each in asked), CheckHint("b", "ana", None))
    assert sorted(worker.codes()) == ["not_seated", "ok", "ok", "stale", "wrong_phase"]
    assert worker.commits == []
