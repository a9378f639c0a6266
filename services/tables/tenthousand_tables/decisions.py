"""Decide one job: what to store, and what the table will then be. Nothing here waits or writes."""

from dataclasses import dataclass
from typing import assert_never

from tenthousand.bus import messages as m
from tenthousand.bus.bots import ANSWER_MS, play_reply
from tenthousand.bus.uptime import Uptime
from tenthousand.game import deadlines
from tenthousand.game.chain import canonical
from tenthousand.game.commands import Leave, parse_command
from tenthousand.game.decide import decide, give_hint, time_up, turn_to_hint
from tenthousand.game.draft import Outcome
from tenthousand.game.interventions import close_spoilt, intervene
from tenthousand.game.opening import rematch_lineup
from tenthousand.game.state import State
from tenthousand.game.summary import changes_summary, summary_of
from tenthousand.refusal import Problem, banned, no_such_guest, no_such_table
from tenthousand.store.commits import Receipt, Write
from tenthousand.store.guests import BANNED
from tenthousand_tables.opening import open_table
from tenthousand_tables.ownership.partition import Slot
from tenthousand_tables.table import BotReply, Job, Table

# A command that changes nothing gets a receipt only while the table has fewer than this many more
# receipts than events. Without one, a repeat is decided again, so it still acts at most once.
MAX_EXTRA_RECEIPTS = 200


@dataclass(slots=True)
class Change:
    """A write to commit, and the state that `table` takes once it is committed."""

    table: Table
    state: State
    write: Write
    answers_job: bool = True  # if not, the job is decided again in the next round
    fallback_reason: Problem | None = None


def needs_loading(table: Table | None, job: Job) -> bool:
    """Whether the loader must first read the table, or the names that this job needs."""
    if job.names is not None:
        return False
    # A rename message can be lost, and a finished table gets none. So names are read again for
    # every view, and for every request to a finished table.
    if table is None or table.state.finished or isinstance(job.request, m.ReadNames | m.ReadView):
        return True
    return isinstance(job.request, m.GuestCommand) and not table.names.get(job.request.guest)


def decide_job(slot: Slot, job: Job, now_ms: int, uptime: Uptime) -> Change | m.OpenBriefing | None:
    """Give the change to commit, or a rematch to open first, or None if nothing changes.

    A request that the table does not allow raises `Refusal`.
    """
    table, request = slot.table, job.request
    if table is None:
        if not isinstance(request, m.OpenLobby | m.OpenBriefing):
            raise no_such_table()
        seed, outcome = open_table(request, job.day_seed, now_ms)
        return _change(Table(outcome.state, seed), outcome, now_ms)
    if not isinstance(request, m.ReadView) and (closing := _close_if_dice_are_known(table, now_ms)):
        closing.answers_job = False
        return closing
    state, seed = table.state, table.seed
    match request:
        case m.GuestCommand():
            return _command(table, job, request, now_ms)
        case BotReply():
            return _bot_reply(table, request, now_ms)
        case m.WakeUp():
            return _wake_up(table, now_ms, uptime, slot.partition.held_since_ms)
        case m.CheckHint(guest=guest, decision=decision):
            if decision is None:
                decision = state.decision if state.turn else 0
            turn_to_hint(state, guest=guest, decision=decision)
            return None
        case m.LogHint(guest=guest, decision=decision):
            outcome = give_hint(state, guest=guest, decision=decision, now_ms=now_ms, seed=seed)
        case m.Intervene(action=action, reason=reason):
            outcome = intervene(state, action, reason, now_ms=now_ms, seed=seed)
        case m.OpenLobby() | m.OpenBriefing() | m.ReadView() | m.ReadNames():
            return None
        case _:
            assert_never(request)
    return _change(table, outcome, now_ms) if outcome.events else None


def _command(
    table: Table, job: Job, request: m.GuestCommand, now_ms: int
) -> Change | m.OpenBriefing | None:
    guest, before = request.guest, table.state
    names = table.names if job.names is None else job.names
    if guest not in names:  # the guest was erased after their socket was opened
        raise no_such_guest()
    table.note_command(guest, now_ms)
    if (guest, request.id) in table.receipts:
        return None
    command = parse_command(request.body)
    # A gateway hears of a ban up to a second late, in which the guest could take their seat back.
    if names[guest] is BANNED and not isinstance(command, Leave):
        raise banned()
    away_ms = _host_away_ms(table, request.absences, now_ms) if request.absences else 0
    outcome = decide(
        before, command, guest=guest, now_ms=now_ms, seed=table.seed, host_away_ms=away_ms
    )
    has_room = len(table.receipts) < before.seq + MAX_EXTRA_RECEIPTS
    if not outcome.events and (command.id is None or not has_room):
        return None
    rematch = outcome.state.rematch
    if rematch is not None and before.rematch is None and not job.rematch_is_open:
        # The new table must exist before anybody hears of it.
        seated = (seat.guest for seat in before.seats if seat.guest)
        gone = [each for each in seated if each not in names or names[each] is BANNED]
        return m.OpenBriefing(rematch, rematch_lineup(before, guest, gone))
    change = _change(table, outcome, now_ms)
    change.write.receipt = Receipt(guest, request.id, before.seq + 1, outcome.state.seq)
    return change


def _host_away_ms(table: Table, absences: m.Absences, now_ms: int) -> int:
    host = next((seat.guest for seat in table.state.seats if seat.number == table.state.host), None)
    return min(absences.ms(host), now_ms - table.last_command_ms(host)) if host else 0


def _bot_reply(table: Table, reply: BotReply, now_ms: int) -> Change | None:
    if not table.state.bot_to_move or table.state.decision != reply.decision:
        return None
    outcome, problem = play_reply(
        table.state, reply.bot, reply.reply, now_ms=now_ms, seed=table.seed
    )
    change = _change(table, outcome, now_ms)
    change.fallback_reason = problem
    return change


def _wake_up(table: Table, now_ms: int, uptime: Uptime, held_since_ms: int) -> Change | None:
    """Enforce the deadline if that is due, and store the exact time of the next wake-up."""
    outcome, wake_ms = Outcome((), table.state), None
    # A bot's turn has no deadline to enforce: any job makes the loop ask the bot.
    if not table.state.bot_to_move and (deadline := deadlines.pending(table.state)):
        wake_ms = uptime.put_off_until(deadline, held_since_ms)
        if wake_ms is None:
            outcome = time_up(table.state, now_ms=now_ms, seed=table.seed)
    if wake_ms is None:
        wake_ms = _next_wake_ms(outcome.state, now_ms)
    change = _change(table, outcome, now_ms)
    change.write.moves_wake_up, change.write.wake_ms = wake_ms != table.wake_ms, wake_ms
    return change if outcome.events or change.write.moves_wake_up else None


def _close_if_dice_are_known(table: Table, now_ms: int) -> Change | None:
    """Close a table whose next dice could be known, without waiting for a scheduler.

    That is so after a restore from a backup, and for a daily game once its day's seed is revealed.
    """
    if not table.spoilt and table.state.mode != "daily":
        return None
    close = close_spoilt if table.spoilt else time_up
    outcome = close(table.state, now_ms=now_ms, seed=table.seed)
    return _change(table, outcome, now_ms) if outcome.events else None


def _change(table: Table, outcome: Outcome, now_ms: int) -> Change:
    events, state = outcome
    write = Write(state.id, events, [canonical(event) for event in events])
    if len(events) == state.seq:  # the table opens
        write.seed, write.code = table.seed, state.code
    if changes_summary(events):
        write.summary = summary_of(state)
    # The stored wake-up may be earlier than the real deadline. Most moves only make the deadline
    # later, and leaving the wake-up alone then saves a write.
    needed_ms = _next_wake_ms(state, now_ms)
    is_sooner = needed_ms is not None and (table.wake_ms is None or needed_ms < table.wake_ms)
    if is_sooner or (state.finished and table.wake_ms is not None):
        write.moves_wake_up, write.wake_ms = True, needed_ms
    return Change(table, state, write)


def _next_wake_ms(state: State, now_ms: int) -> int | None:
    """A bot's turn has a wake-up too, which resumes the turn if its owner dies."""
    if state.bot_to_move is not None:
        return now_ms + state.bot_pace_ms + ANSWER_MS
    deadline = deadlines.pending(state)
    return None if deadline is None else deadline.at_ms
