"""Verify one table's log: its chain, its rules and, once the seed is known, its dice."""

import re
from collections import Counter
from collections.abc import Callable
from typing import Literal

from msgspec import Struct

from tenthousand.audit.findings import Unsound, expect, need, shown
from tenthousand.audit.records import Record, chained, check_time, is_seed_line, typed
from tenthousand.audit.referee import Referee
from tenthousand.game import events as e
from tenthousand.game.state import State
from tenthousand.rules import dice
from tenthousand.rules.ruleset import PRESETS

Verdict = Literal["sound", "unsound", "unfinished"]

# Takes the state before a bot's keep, the keep, and whether the bot then banked. Returns None if
# that was its level's move, or the reason why it cannot be checked. Raises `Unsound` otherwise.
BotCheck = Callable[[State, e.Kept, bool], str | None]

_SEED = re.compile("[0-9a-f]{64}")


class Report(Struct, frozen=True):
    table: str
    verdict: Verdict
    seq: int | None  # of the first bad event
    detail: str
    events: int
    last_hash: str | None
    game_started: bool
    throws_checked: int
    entropy_from: list[int]  # seats, in the order of the log
    shared_dice: bool
    head_seq: int | None
    unknown_events: int
    bot_moves_checked: int | None
    bot_moves_not_checked: dict[str, int]


class Verifier:
    def __init__(
        self, table: str, *, head: str | None = None, check_bot: BotCheck | None = None
    ) -> None:
        self.table = table
        self.finished = False
        self.fault: tuple[int, str] | None = None
        self._head = head
        self._check_bot = check_bot
        self._referee: Referee | None = None
        self._seq = 0
        self._hash = ""
        self._head_seq: int | None = None
        self._seed: bytes | None = None
        self._drawn: list[tuple[int, int, int, int, tuple[int, ...]]] = []  # to check with the seed
        self._started: e.GameStarted | None = None
        self._throws_checked = self._unknown = 0
        self._entropy_from: list[int] = []
        self._bots_keep: tuple[State, e.Kept] | None = None
        self._bot_moves: Counter[str | None] = Counter()

    @property
    def state(self) -> State | None:
        """The state after the last valid event."""
        return self._referee.state if self._referee else None

    def take(self, record: Record) -> None:
        if is_seed_line(record):
            self.reveal(record["seed"])
            return
        self._seq += 1
        if self.fault is None:
            try:
                self._judge(record)
            except Unsound as finding:
                self.fault = (self._seq, str(finding))
        # Take the seed even after a fault: it may expose a wrong die earlier in the log.
        if record.get("type") in ("game_ended", "table_closed"):
            self.finished = True
            if record.get("seed") is not None:
                self.reveal(record["seed"])

    def reveal(self, seed: object) -> None:
        state = self.state
        if state is None:
            self._record_fault(1, "A log should begin with `table_opened`.")
        elif not (isinstance(seed, str) and _SEED.fullmatch(seed)):
            self._record_fault(self._seq, "`seed` should be 64 lower-case hex digits.")
        elif dice.commitment(bytes.fromhex(seed)) != state.commitment:
            self._record_fault(
                self._seq, "The seed's SHA-256 is not the commitment in the first event."
            )
        else:
            self._seed = bytes.fromhex(seed)
            self._check_draws(self._seed, state)

    def report(self) -> Report:
        state = self.state
        if self._seed is not None and state is not None:
            self._check_draws(self._seed, state)  # throws that came after a seed line
        verdict, seq, detail = self._verdict()
        not_checked = {why: count for why, count in self._bot_moves.items() if why is not None}
        return Report(
            self.table,
            verdict,
            seq,
            detail,
            self._seq,
            None if self.fault else self._hash,
            state is not None and bool(state.salt),
            self._throws_checked,
            self._entropy_from,
            state is not None and state.day is not None,
            self._head_seq,
            self._unknown,
            self._bot_moves[None] if self._check_bot else None,
            not_checked,
        )

    def _verdict(self) -> tuple[Verdict, int | None, str]:
        state = self.state
        if self.fault is not None:
            return "unsound", *self.fault
        dice_too = "" if self._seed else " Without its seed, the dice could not be checked."
        if state is None or not state.finished:
            return "unfinished", None, f"The log stops before the table finishes.{dice_too}"
        if self._seed is None:
            when = " Export it again after its day's reveal." if state.mode == "daily" else ""
            return "unfinished", None, f"The table has finished.{dice_too}{when}"
        if state.winners is None:
            unknown = " That reason is unknown here, so whether it could was not judged."
            closed = f"The table closed as {shown(state.closed_as)}, with no winner."
            if state.closed_as in ("operator", "restored"):
                closed += " That was the operator's choice, which no rule judges."
            return "sound", None, closed + unknown * (state.closed_as not in e.CLOSING_REASONS)
        seats = " and ".join(map(str, state.winners))
        won = f"Seat {seats} won" if len(state.winners) == 1 else f"Seats {seats} shared the win"
        return "sound", None, f"{won} with {state.seat(state.winners[0]).total:,}."

    def _judge(self, record: Record) -> None:
        seq = record.get("seq")
        expect("seq", seq if type(seq) is int else None, self._seq)
        expect("table", record.get("table"), self.table)
        # Check the time before the hash, to give the real cause if a tool rewrote the times.
        check_time(record.get("at"), "at")
        self._hash = chained(record, self._hash)
        if self._hash == self._head:
            self._head_seq = self._seq
        event, referee = typed(record), self._referee
        if referee is None:
            need(isinstance(event, e.TableOpened), "A log should begin with `table_opened`.")
            assert isinstance(event, e.TableOpened)
            self._referee = Referee(event)
        elif event is None:
            self._unknown += 1
            if record.get("deadline") is not None:
                check_time(record["deadline"], "deadline")
                referee.pass_over(record["deadline"])
        else:
            before = referee.state
            referee.judge(event)
            self._track(before, event)

    def _track(self, before: State, event: e.Event) -> None:
        if isinstance(event, e.Rolled):
            self._drawn.append((event.seq, event.seat, event.turn, event.roll, event.dice))
        elif isinstance(event, e.GameStarted):
            self._started = event
        elif isinstance(event, e.SeatReady) and event.entropy:
            self._entropy_from.append(event.seat)
        if self._check_bot is None:
            return
        if self._bots_keep is not None:
            state, keep = self._bots_keep
            try:
                self._bot_moves[self._check_bot(state, keep, isinstance(event, e.Banked))] += 1
            except Unsound as finding:
                self._record_fault(keep.seq, str(finding))
        is_bots_keep = isinstance(event, e.Kept) and event.by != "person"
        self._bots_keep = (before, event) if isinstance(event, e.Kept) and is_bots_keep else None

    def _check_draws(self, seed: bytes, state: State) -> None:
        started, drawn, self._started, self._drawn = self._started, self._drawn, None, []
        if started is not None and PRESETS[state.preset].draws_first:
            first = dice.first_seat(seed, state.salt, started.seats)
            if started.first != first:
                self._record_fault(
                    started.seq, f"`first` is {started.first}, and the seed gives {first}."
                )
        for seq, seat, turn, roll, faces in drawn:
            true = dice.throw(seed, state.salt, seat=seat, turn=turn, roll=roll, dice=len(faces))
            if faces != true:
                self._record_fault(
                    seq, f"`dice` is {shown(faces)}, and the seed gives {shown(true)}."
                )
                return
            self._throws_checked += 1

    def _record_fault(self, seq: int, detail: str) -> None:
        if self.fault is None or seq < self.fault[0]:
            self.fault = (seq, detail)
