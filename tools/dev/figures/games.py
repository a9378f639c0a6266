"""Whole games of `classic` to measure with: one person and bots, who all play one level."""

import hashlib

from tenthousand.game.commands import Ready, Start
from tenthousand.game.decide import bot_move, decide
from tenthousand.game.events import Event
from tenthousand.game.moves import Mover
from tenthousand.game.opening import Setting, open_lobby
from tenthousand.rules.ruleset import PRESETS
from tenthousand.strategy.levels import Level
from tenthousand.strategy.position import position_in

_NOW_MS = 1_772_366_400_000


def play(level: Level, name: str, *, seats: int, number: int) -> list[Event]:
    seed, bots = hashlib.sha256(str(number).encode()).digest(), [name] * (seats - 1)
    setting = Setting("classic", PRESETS["classic"].rules)
    events, state = open_lobby(
        f"game-{number}", setting, host="guest", bots=bots, code="K7QXM4", now_ms=_NOW_MS, seed=seed
    )
    log = list(events)
    for command in (Start(), Ready(entropy="c0ffee")):
        events, state = decide(state, command, guest="guest", now_ms=_NOW_MS, seed=seed)
        log += events
    while (turn := state.turn) is not None:
        move = level(position_in(state)).move(state.decision)
        mover = (
            Mover(seat=turn.seat, by="bot", bot=name) if turn.seat else Mover(seat=0, by="person")
        )
        events, state = bot_move(state, move, mover, now_ms=_NOW_MS, seed=seed)
        log += events
    return log
