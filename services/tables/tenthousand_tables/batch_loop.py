"""The table worker's one loop: take all that is waiting, decide it, commit once, apply, publish.

Deciding never waits, so nothing else runs in the middle of it, and a table needs no lock. Each
table has a slot, which holds its state and its queue of jobs, and makes at most one change in a
round. So every decision starts from committed state, and one commit serves all the tables of the
round. Jobs that arrive during the commit form the next round: the busier the worker is, the more
moves share a commit.

Memory changes only after the commit, and answers leave only after that. The order matters because
the dice are deterministic: a roll that was seen before a failed commit could be played again.

Whatever a job must wait for (its table, a name, a rematch's new table) is fetched in a task beside
the loop. That table's queue waits meanwhile, and the other tables play on.
"""

import asyncio
import time
from collections import defaultdict, deque
from collections.abc import Awaitable, Callable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import msgspec

from tenthousand.bus import subjects
from tenthousand.bus.messages import (
    Answer,
    GuestCommand,
    Intervene,
    OpenBriefing,
    ReadNames,
    ReadView,
    Refused,
    Update,
    encode_batches,
)
from tenthousand.bus.owners import partition_of
from tenthousand.bus.reports import Load
from tenthousand.bus.uptime import Uptime
from tenthousand.game.state import State
from tenthousand.game.view import view_of
from tenthousand.refusal import Problem, Refusal, unavailable
from tenthousand.rules.ruleset import Rules
from tenthousand.runtime.clock import Clock
from tenthousand.runtime.logs import debugging, log
from tenthousand.runtime.tasks import BackgroundTasks, Work, stopping
from tenthousand.store.commits import Write
from tenthousand.store.database import StoreFailed
from tenthousand_tables import metrics
from tenthousand_tables.bots.preparing import should_prepare
from tenthousand_tables.decisions import Change, decide_job, needs_loading
from tenthousand_tables.ownership.partition import Partition, Slot
from tenthousand_tables.table import BotReply, Job, Table

MAX_TABLES_PER_ROUND = 500
MAX_QUEUED_PER_TABLE = 128
MAX_QUEUED_PER_PARTITION = 512

_UNAVAILABLE = Refused(unavailable().problem)
_ONE_FOR_EACH_MOVE = ("rolled", "banked")


class Io(NamedTuple):
    """All that the loop does outside its memory. `service.py` fills it in, and so can a test."""

    commit: Callable[[Sequence[Write]], Awaitable[set[int]]]  # gives the partitions still held
    publish: Callable[[str, bytes], Awaitable[None]]
    load: Callable[[Slot], Awaitable[None]]
    open_rematch: Callable[[OpenBriefing], Awaitable[object]]
    ask_bot: Callable[[State], Awaitable[BotReply]]
    report_fallback: Callable[[BotReply, Problem], Work]
    wake_relay: Callable[[], None]


class BatchLoop:
    def __init__(
        self, partitions: Mapping[int, Partition], io: Io, clock: Clock, uptime: Uptime
    ) -> None:
        self._partitions = partitions
        self._io = io
        self._clock = clock
        self._uptime = uptime
        # A slot that has jobs is in one place: here, in the commit, or with a task beside the loop.
        self._ready: deque[Slot] = deque()
        self._answers: defaultdict[str, list[Answer]] = defaultdict(list)  # by subject
        self._rules_to_prepare: list[Rules] = []
        self._has_work = asyncio.Event()
        self._tasks = BackgroundTasks()
        self._moves = 0
        self._logs_requests = debugging()
        metrics.COMMITS_WAITING.set_function(self._ready.__len__)

    def submit(self, job: Job) -> None:
        table = job.request.table
        partition = self._partitions.get(partition_of(table))
        self._has_work.set()
        if partition is None or partition.leaving or not _has_room(partition, job):
            self._answer(job, _UNAVAILABLE)
            return
        slot = partition.slots.get(table) or partition.slots.setdefault(
            table, Slot(table, partition)
        )
        slot.jobs.append(job)
        partition.queued += 1
        if len(slot.jobs) == 1:
            self._ready.append(slot)

    def take_load(self) -> Load:
        moves, self._moves = self._moves, 0
        held = [partition for partition in self._partitions.values() if partition.held]
        return Load(len(held), sum(len(partition.slots) for partition in held), moves)

    async def run(self) -> None:
        try:
            while not stopping():
                if not self._ready and not self._answers:
                    self._has_work.clear()
                    await self._has_work.wait()
                await self.run_round()
                await asyncio.sleep(0)  # lets the answers leave before the next round is decided
        finally:
            await self._tasks.finish()

    async def run_round(self) -> None:
        slots = [self._ready.popleft() for _ in range(min(len(self._ready), MAX_TABLES_PER_ROUND))]
        changes = [(slot, change) for slot in slots if (change := self._decide(slot))]
        await self._publish()  # refusals and views need not wait for the commit
        if changes:
            await self._commit(changes)
            await self._publish()

    # Decide

    def _decide(self, slot: Slot) -> Change | None:
        """Answer the slot's jobs in order, until one makes a change or has to wait."""
        if not slot.partition.held:
            self._abandon(slot)
        while slot.jobs:
            job = slot.jobs[0]
            if needs_loading(slot.table, job):
                self._tasks.start(self._wait_for(self._io.load(slot), slot))
                return None
            try:
                began_s = time.monotonic()
                decision = decide_job(slot, job, self._clock(), self._uptime)
                job.stopwatch.decide_s += time.monotonic() - began_s
                if isinstance(decision, Change):
                    _assign_lease_and_positions(decision.write, slot.partition)
                    return decision
                if isinstance(decision, OpenBriefing):  # a rematch's table must be opened first
                    job.rematch_is_open = True
                    self._tasks.start(self._wait_for(self._io.open_rematch(decision), slot))
                    return None
                assert slot.table is not None
                self._finish(slot, self._update(slot.table, job.request, None))
            except Exception as error:
                self._fail(slot, error)
        return None

    async def _wait_for(self, work: Awaitable[object], slot: Slot) -> None:
        began_s = time.monotonic()
        try:
            try:
                await work
            finally:
                ended_s = time.monotonic()
                for job in slot.jobs:
                    job.stopwatch.load_s += job.stopwatch.lap(began_s, ended_s)
        except Exception as error:
            self._fail(slot, error)
        self._schedule(slot)

    # Commit

    async def _commit(self, changes: Sequence[tuple[Slot, Change]]) -> None:
        try:
            held = await self._timed_commit(changes)
        except StoreFailed as failure:
            await self._recover(changes, failure)
            return
        for slot, change in changes:
            if slot.partition.number not in held:
                metrics.COMMIT_FAILURES.labels("fenced").inc()
                slot.partition.lost = True
                self._abandon(slot)
                continue
            try:
                self._apply(slot, change)
            except Exception as error:
                self._fail(slot, error)
            self._schedule(slot)
        self._io.wake_relay()

    async def _timed_commit(self, changes: Sequence[tuple[Slot, Change]]) -> set[int]:
        """The jobs of the next round wait for this commit too, so its time counts for them."""
        began_s = time.monotonic()
        try:
            return await self._io.commit([change.write for _, change in changes])
        finally:
            ended_s = time.monotonic()
            metrics.COMMIT_SECONDS.observe(ended_s - began_s)
            for slot in chain((slot for slot, _ in changes), self._ready):
                for job in slot.jobs:
                    job.stopwatch.commit_s += job.stopwatch.lap(began_s, ended_s)

    async def _recover(self, changes: Sequence[tuple[Slot, Change]], failure: StoreFailed) -> None:
        if not failure.rows_refused:
            # The statement may still commit. Taking the leases again waits until it has ended.
            log.warning("commit_uncertain", tables=len(changes), error=str(failure))
            metrics.COMMIT_FAILURES.labels("uncertain").inc(len(changes))
            for slot, _ in changes:
                slot.partition.lost = True
                self._abandon(slot)
        elif len(changes) == 1:
            ((slot, _),) = changes
            log.error("commit_refused", **_ids(slot.jobs[0]), error=str(failure))
            metrics.COMMIT_FAILURES.labels("refused").inc()
            self._abandon(slot)
        else:
            # One bad row aborts the whole statement. Halving finds it, and lets the rest through.
            half = len(changes) // 2
            await self._commit(changes[:half])
            await self._commit(changes[half:])

    # Apply

    def _apply(self, slot: Slot, change: Change) -> None:
        table, write, job = change.table, change.write, slot.jobs[0]
        slot.table, table.state = table, change.state
        if job.names is not None or table.state.phase == "lobby":  # the seats may have changed
            table.keep_seated_names(table.names | (job.names or {}))
        if write.moves_wake_up:
            table.wake_ms = write.wake_ms
        if receipt := write.receipt:
            table.receipts[receipt.guest, receipt.command] = (receipt.first_seq, receipt.last_seq)
        if write.events:
            slot.partition.committed = write.first_position + len(write.events) - 1
        for event in write.events:
            metrics.events_committed(event.type).inc()
            self._moves += event.type in _ONE_FOR_EACH_MOVE
        if should_prepare(table.state, write.events):
            self._rules_to_prepare.append(table.state.rules)
        if change.fallback_reason and isinstance(job.request, BotReply):
            self._tasks.start(self._io.report_fallback(job.request, change.fallback_reason))
        if change.answers_job:
            self._finish(slot, self._update(table, job.request, write))
        else:
            self._answers[subjects.UPDATES].append(Answer("", 0, self._update(table, None, write)))

    def _update(self, table: Table, request: object, write: Write | None) -> Update:
        state, lines = table.state, write.lines if write else []
        view = msgspec.json.encode(view_of(state, table.names, self._clock()))
        if not isinstance(request, GuestCommand):
            return Update(state.id, state.seq, lines, view, renamed=isinstance(request, ReadNames))
        repeats = None if write else table.receipts.get((request.guest, request.id))
        return Update(state.id, state.seq, lines, view, request.guest, request.id, repeats)

    def _finish(self, slot: Slot, result: Update | Refused) -> None:
        """Answer the slot's first job, and ask the table's bot if it is now to move."""
        job = slot.jobs.popleft()
        slot.partition.queued -= 1
        slot.used_at_s = time.monotonic()
        self._answer(job, result)
        if isinstance(job.request, BotReply) and job.request.decision == slot.bot_asked_for:
            slot.bot_asked_for = None
        if slot.table is None:
            if not slot.jobs:
                del slot.partition.slots[slot.id]
        elif not isinstance(job.request, ReadView):  # looking at a table has no effect on it
            state = slot.table.state
            if state.bot_to_move and slot.bot_asked_for != state.decision:
                slot.bot_asked_for = state.decision
                self._tasks.start(self._ask_bot(slot, state))

    async def _ask_bot(self, slot: Slot, state: State) -> None:
        try:
            self.submit(Job(await self._io.ask_bot(state)))
        except Exception:
            slot.bot_asked_for = None  # so that the turn's wake-up asks again
            raise

    def _fail(self, slot: Slot, error: Exception) -> None:
        if isinstance(error, Refusal):
            self._finish(slot, Refused(error.problem))
            return
        if isinstance(error, StoreFailed):
            log.warning("table_not_read", **_ids(slot.jobs[0]), error=str(error))
        else:
            log.error("table_failed", **_ids(slot.jobs[0]), exc_info=error)
        self._abandon(slot)

    def _abandon(self, slot: Slot) -> None:
        """Refuse all the slot's jobs and forget its table. The next request loads it afresh."""
        slot.table = None
        while slot.jobs:
            self._finish(slot, _UNAVAILABLE)

    def _schedule(self, slot: Slot) -> None:
        if slot.jobs:
            self._ready.append(slot)
        self._has_work.set()

    # Publish

    def _answer(self, job: Job, result: Update | Refused) -> None:
        """An update with news goes to all gateways. Any other answer goes only to its sender."""
        sender, request = job.sender, job.request
        times = job.stopwatch.read() if isinstance(request, GuestCommand) else None
        answer = Answer(sender.inbox if sender else "", job.number, result, times)
        is_news = isinstance(result, Update) and (result.events or result.renamed)
        if is_news:
            self._answers[subjects.UPDATES].append(answer)
        if sender is None:
            return
        if not (is_news and sender.gets_updates):
            self._answers[sender.inbox].append(answer)
        outcome = result.problem.code if isinstance(result, Refused) else "ok"
        metrics.requests_answered(outcome).inc()
        if isinstance(request, Intervene) and isinstance(result, Update):
            log.info("operator_intervened", **_ids(job), action=request.action, seq=result.seq)
        if self._logs_requests:
            log.debug("request_served", **_ids(job), kind=type(request).__name__, outcome=outcome)

    async def _publish(self) -> None:
        by_subject, self._answers = self._answers, defaultdict(list)
        for subject, answers in by_subject.items():
            for payload in encode_batches(answers):
                await self._io.publish(subject, payload)
        if self._rules_to_prepare:
            rule_sets, self._rules_to_prepare = self._rules_to_prepare, []
            for payload in encode_batches(rule_sets):
                await self._io.publish(subjects.PREPARE_RULES, payload)


def _has_room(partition: Partition, job: Job) -> bool:
    if isinstance(job.request, BotReply):  # the loop asks for only one for each decision
        return True
    # A gateway can get a view from Postgres too, so views leave half of each queue to moves.
    share = 0.5 if isinstance(job.request, ReadView) else 1
    slot = partition.slots.get(job.request.table)
    table_has_room = slot is None or len(slot.jobs) < share * MAX_QUEUED_PER_TABLE
    return table_has_room and partition.queued < share * MAX_QUEUED_PER_PARTITION


def _assign_lease_and_positions(write: Write, partition: Partition) -> None:
    """If the write fails, its positions stay unused, and the relay steps over them."""
    write.partition, write.epoch = partition.number, partition.epoch
    write.first_position = partition.numbered + 1
    partition.numbered += len(write.events)


def _ids(job: Job) -> dict[str, str]:
    """For a log line."""
    command = {"command": job.request.id} if isinstance(job.request, GuestCommand) else {}
    return {"table": job.request.table, **command}
