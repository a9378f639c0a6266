"""What an operator may do to a table. Repeating an action changes nothing."""

import unicodedata
from typing import Literal

from tenthousand.game import deadlines, ending
from tenthousand.game.draft import Draft, Outcome
from tenthousand.game.events import TablePaused, TableResumed
from tenthousand.game.state import Phase, State
from tenthousand.game.times import optional_text
from tenthousand.refusal import Refusal

Action = Literal["pause", "resume", "close"]

MAX_LINE_LENGTH = 200


def check_line(text: str, what: str) -> None:
    kinds = {unicodedata.category(each) for each in text}
    if not text.strip() or len(text) > MAX_LINE_LENGTH or kinds & {"Cc", "Cs", "Zl", "Zp"}:
        raise Refusal("invalid", f"{what} is one line of 1 to {MAX_LINE_LENGTH} characters.")


def check_reason(reason: str) -> None:
    check_line(reason, "A reason")


def would_change(phase: Phase, action: Action) -> bool:
    """False if the table is already as the action would leave it. Refuses what cannot be done."""
    match action, phase:
        case ("pause", "paused") | ("resume", "playing") | ("close", "closed"):
            return False
        case ("pause", "playing") | ("resume", "paused"):
            return True
        case "close", _ if phase != "ended":
            return True
    where = "has finished" if phase in ("ended", "closed") else f"is in its {phase}"
    raise Refusal("wrong_phase", f"There is nothing to {action}: this table {where}.")


def intervene(state: State, action: Action, reason: str, *, now_ms: int, seed: bytes) -> Outcome:
    check_reason(reason)
    draft = Draft(state, now_ms=now_ms, seed=seed)
    match action if would_change(state.phase, action) else None:
        case "pause":
            draft.add(TablePaused(reason))
        case "resume":
            draft.add(TableResumed(reason, optional_text(deadlines.on_resuming(state, now_ms))))
        case "close":
            ending.close(draft, "operator", reason)
    return draft.outcome()


def close_spoilt(state: State, *, now_ms: int, seed: bytes) -> Outcome:
    """Close a table restored from a backup, since its players may have seen the dice to come."""
    draft = Draft(state, now_ms=now_ms, seed=seed)
    if not state.finished:
        ending.close(draft, "restored")
    return draft.outcome()
