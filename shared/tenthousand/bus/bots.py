"""The exchange between a table and a bot. It is JSON, so that a bot can be in any language."""

from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from tenthousand.game.commands import LARGEST_COMMAND, parse_move
from tenthousand.game.decide import bot_move
from tenthousand.game.draft import Outcome
from tenthousand.game.identifiers import BOT_NAME, BOT_NAME_IN_WORDS
from tenthousand.game.moves import Mover
from tenthousand.game.state import State
from tenthousand.game.view import View
from tenthousand.refusal import Problem, Refusal, parse
from tenthousand.strategy.levels import FALLBACK, LEVELS, VERSIONS, medium
from tenthousand.strategy.position import position_in

ANSWER_MS = 3_000
LARGEST_REPLY = LARGEST_COMMAND

# A version stays in the log for ever and other programs print it, so its characters are limited.
LABEL = r"^[A-Za-z0-9][A-Za-z0-9._+-]{0,39}\Z"
LABEL_IN_WORDS = "a letter or digit, then up to 39 letters, digits and . _ + -"
Label = Annotated[str, Meta(pattern=LABEL)]


class BotRequest(Struct, frozen=True):
    """A request for one move. In the view, `code` and each `guest` and `name` are null."""

    table: View


class BotSignature(Struct, frozen=True, omit_defaults=True):
    """What a bot's reply may hold beside its move."""

    version: Label | None = None
    solved_table: Label | None = None


class BotRefused(Struct, frozen=True):
    """Why the fallback played in a bot's place. `code` is `late`, or a refusal's."""

    table: str
    decision: int
    code: str
    detail: str


_signature = msgspec.json.Decoder(BotSignature)


def check_outside_name(name: str) -> None:
    if name in LEVELS:
        raise Refusal("invalid", f"The name {name} belongs to a built-in level. Choose another.")
    if not BOT_NAME.fullmatch(name):
        raise Refusal("invalid", f"A bot's name is {BOT_NAME_IN_WORDS}, and {name!r} is not.")


def late() -> Problem:
    return Problem("late", f"No answer came within {ANSWER_MS / 1000:g} s.")


def play_reply(
    state: State, bot: str, reply: bytes | Problem, *, now_ms: int, seed: bytes
) -> tuple[Outcome, Problem | None]:
    """Play the bot's move. If it has none that is legal, play the fallback's, and say why."""
    assert state.turn is not None
    seat = state.turn.seat
    if isinstance(reply, bytes):
        try:
            mover = Mover(seat=seat, by="stand_in" if state.seat(seat).stand_in else "bot", bot=bot)
            return _play(state, mover, reply, now_ms, seed), None
        except Refusal as refusal:
            reply = refusal.problem
    move = medium(position_in(state)).move(state.decision)
    mover = Mover(seat=seat, by="fallback", bot=FALLBACK, bot_version=VERSIONS[FALLBACK])
    return bot_move(state, move, mover, now_ms=now_ms, seed=seed), reply


def _play(state: State, mover: Mover, reply: bytes, now_ms: int, seed: bytes) -> Outcome:
    if not reply:
        raise Refusal("invalid", "The bot gave no move.")
    if len(reply) > LARGEST_REPLY:
        raise Refusal("too_large", f"A reply may be at most {LARGEST_REPLY:,} bytes.")
    move, signature = parse_move(reply), parse(_signature, reply, "reply")
    if move.decision != state.decision:
        raise Refusal("stale", f"The reply is not for decision {state.decision}.")
    mover["bot_version"] = signature.version
    if mover["bot"] in LEVELS:
        mover["solved_table"] = signature.solved_table
    return bot_move(state, move, mover, now_ms=now_ms, seed=seed)
