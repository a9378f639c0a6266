"""The built-in bots. Each is a deterministic function from the public view to a move."""

from collections.abc import Callable
from typing import NamedTuple

from tenthousand.game.commands import Bank, Move, Roll
from tenthousand.game.view import View
from tenthousand.rules.scoring import ALL_DICE


class Level(NamedTuple):
    choose: Callable[[View], Move]
    version: str  # logged with every move; raise it whenever the level plays differently


def easy(view: View) -> Move:
    return _keep_all(view, banks=lambda points, _: points >= 300)


def medium(view: View) -> Move:
    return _keep_all(view, banks=lambda points, dice_to_throw: dice_to_throw < 4 and points >= 350)


LEVELS = {"easy": Level(easy, "1"), "medium": Level(medium, "1")}
FALLBACK = "medium"


def _keep_all(view: View, *, banks: Callable[[int, int], bool]) -> Move:
    turn = view.turn
    if turn is None:
        raise ValueError("no turn is under way")
    if not turn.dice:
        return Roll(turn.decision)
    keep = max(turn.keeps, key=lambda each: len(each.dice))
    points = turn.at_stake + keep.points
    if view.to_beat is None:
        wants_to_bank = banks(points, len(turn.dice) - len(keep.dice) or ALL_DICE)
    else:
        wants_to_bank = view.seat(turn.seat).total + points > view.to_beat
    if wants_to_bank and keep.can_bank:
        return Bank(turn.decision, keep.dice)
    return Roll(turn.decision, keep.dice)
