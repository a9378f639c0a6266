"""What an operator may do to a table. Repeating an action changes nothing."""

import unicodedata
from typing import Literal

from tenthousand.game import deadlines, ending
from tenthousand.game.draft import Draft, Outcome
from tenthousand.game.events import TablePaused, TableResumed
from tenthousand.game.state import State
from tenthousand.game.times import optional_text
from tenthousand.refusal import Refusal

Action = Literal["pause", "resume", "close"]

LONGEST_REASON = 200


def check_reason(reason: str) -> None:
    kinds = {unicodedata.category(each) for each in reason}
    if not reason.strip() or len(reason) > LONGEST_REASON or kinds & {"Cc", "Cs", "Zl", "Zp"}:
        raise Refusal("invalid", f"A reason is one line of 1 to {LONGEST_REASON} characters.")


def intervene(state: State, action: Action, reason: str, *, now_ms: int, seed: bytes) -> Outcome:
    check_reason(reason)
    draft = Draft(state, now_ms=now_ms, seed=seed)
    match action, state.phase:
        case ("pause", "paused") | ("resume", "playing") | ("close", "closed"):
            pass
        case "pause", "playing":
            draft.add(TablePaused(reason))
        case "resume", "paused":
            draft.add(TableResumed(reason, optional_text(deadlines.on_resuming(state, now_ms))))
        case "close", phase if phase != "ended":
            ending.close(draft, "operator", reason)
        case _:
            where = "has finished" if state.finished else f"is in its {state.phase}"
            raise Refusal("wrong_phase", f"There is nothing to {action}: this table {where}.")
    return draft.outcome()


def close_spoilt(state: State, *, now_ms: int, seed: bytes) -> Outcome:
    """Close a table restored from a backup, since its players may have seen the dice to come."""
    draft = Draft(state, now_ms=now_ms, seed=seed)
    if not state.finished:
        ending.close(draft, "restored")
    return draft.outcome()
