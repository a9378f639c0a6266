"""Hints, advice and reviews. The bots service does the thinking."""

import asyncio
import time
import zlib
from typing import Any

import msgspec
from litestar import Response, get, post
from litestar.params import FromPath
from nats.aio.client import Client
from nats.errors import Error as NatsError

from tenthousand.bus import messages, subjects
from tenthousand.bus.messages import LogHint
from tenthousand.bus.owners import ask_owner
from tenthousand.bus.questions import (
    ADVICE_S,
    MOST_EVENTS,
    REVIEW_S,
    AdviceQuestion,
    answered_decoder,
    pack_log,
)
from tenthousand.game.commands import Selection
from tenthousand.game.decide import turn_to_hint
from tenthousand.refusal import Refusal, parse, too_busy
from tenthousand.rules.ruleset import house_rules
from tenthousand.strategy.levels import LEVELS
from tenthousand.strategy.position import Position, position_in
from tenthousand.strategy.possible import check_possible
from tenthousand.strategy.reports import Advice, Review
from tenthousand_gateway.answers import json_response
from tenthousand_gateway.backend import Given
from tenthousand_gateway.inputs import HttpRequest, bearer_token
from tenthousand_gateway.limits.addresses import address_of
from tenthousand_gateway.specs.operation import TURN_REFUSALS, Operation

NO_WORKER_S = 2
RETRY_S = 0.2


class AdviceRequest(msgspec.Struct):
    """A position. `totals` starts with the mover and follows the order of play.

    `at_stake` is what was held before these `dice`. `level` is by default `expert`.
    """

    preset: str
    totals: tuple[int, ...]
    at_stake: int
    dice: Selection
    rules: dict[str, Any] | None = None
    level: str | None = None


class HintRequest(msgspec.Struct):
    """With a `decision`, a hint for any other is refused as `stale`."""

    decision: int | None = None


_advice_request = msgspec.json.Decoder(AdviceRequest)
_hint_request = msgspec.json.Decoder(HintRequest)


@post(
    "/v1/advice",
    status_code=200,
    opt=Operation(
        "Ask for advice on any position",
        "A farkle, or a position that no game can reach, is `invalid`.",
        takes=AdviceRequest,
        gives=Advice,
    ).opt,
)
async def advice(request: HttpRequest, backend: Given) -> Response[bytes]:
    backend.rate_limits.advice.spend(address_of(request))
    asked = parse(_advice_request, await request.body())
    level = "expert" if asked.level is None else asked.level
    if level not in LEVELS:
        raise Refusal("invalid", f"There is no level {level!r}. Choose from {', '.join(LEVELS)}.")
    rules = house_rules(asked.preset, asked.rules or {})
    position = Position(rules, asked.totals, asked.at_stake, asked.dice)
    check_possible(position, asked.preset)
    question = messages.encode(AdviceQuestion(position, level))
    return await _ask(backend.nats, subjects.ADVICE, question, ADVICE_S)


@post(
    "/v1/tables/{table:str}/hint",
    status_code=200,
    opt=Operation(
        "Ask for a hint on one's turn",
        "The table's log then says that one was given.",
        caller="guest",
        takes=HintRequest,
        body_is_optional=True,
        gives=Advice,
        refuses=("hints_off", *TURN_REFUSALS),
    ).opt,
)
async def hint(request: HttpRequest, table: FromPath[str], backend: Given) -> Response[bytes]:
    """Logged once there is a hint to give, and before it is given."""
    guest = await backend.guests.identify(bearer_token(request))
    backend.rate_limits.advice.spend(address_of(request))
    asked = parse(_hint_request, await request.body() or b"{}")
    state = (await backend.records.stored(table)).state
    decision = asked.decision
    if decision is None:
        decision = state.decision if state.turn else 0
    turn_to_hint(state, guest=guest.id, decision=decision)
    question = AdviceQuestion(position_in(state), decision=decision)
    response = await _ask(backend.nats, subjects.HINTS, messages.encode(question), ADVICE_S)
    await ask_owner(backend.nats, LogHint(state.id, guest.id, decision))
    return response


@get(
    "/v1/tables/{table:str}/review",
    opt=Operation(
        "Review an ended game",
        f"A game of over {MOST_EVENTS:,} events is `too_large`.",
        gives=Review,
        refuses=("wrong_phase", "too_large"),
    ).opt,
)
async def review(request: HttpRequest, table: FromPath[str], backend: Given) -> Response[bytes]:
    backend.rate_limits.reviews.spend(address_of(request))
    if await backend.records.last_seq(table) > MOST_EVENTS:
        raise Refusal("too_large", f"A review covers a game of at most {MOST_EVENTS:,} events.")
    lines, state, _ = await backend.records.stored(table)
    if state.phase != "ended":
        raise Refusal("wrong_phase", "Only a game that was played to its end has a review.")
    return await _ask(backend.nats, subjects.REVIEWS, pack_log(lines), REVIEW_S)


async def _ask(nats: Client, subject: str, question: bytes, wait_s: float) -> Response[bytes]:
    give_up_s = time.monotonic() + NO_WORKER_S  # one may be restarting
    while time.monotonic() < give_up_s:
        try:
            reply = await nats.request(subject, question, wait_s) if nats.is_connected else None
        except NatsError:
            reply = None
        if reply is not None:
            answer = answered_decoder.decode(reply.data)
            if answer.problem is not None:
                raise Refusal.of(answer.problem)
            return json_response(zlib.decompress(answer.packed))
        await asyncio.sleep(RETRY_S)
    raise too_busy()
