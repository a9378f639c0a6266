"""What a bot worker hears from NATS: requests for moves, and questions from gateways."""

import asyncio
from collections.abc import Mapping

import msgspec
from faststream.nats import NatsRoute, NatsRouter
from faststream.nats.message import NatsMessage

from tenthousand.bus import subjects
from tenthousand.bus.bots import BotRequest, BotSignature
from tenthousand.bus.faststream_app import FromContext, decoding_with
from tenthousand.bus.questions import AdviceQuestion, advice_decoder
from tenthousand.runtime.logs import log, log_about
from tenthousand.strategy.expert import Expert, every_level
from tenthousand.strategy.levels import LEVELS, VERSIONS, move_of
from tenthousand_bots.metrics import MOVE_SECONDS
from tenthousand_bots.work_queue import WorkQueue

_LEVEL_BY_SUBJECT = {subjects.bot(level): level for level in LEVELS}


def create_router() -> NatsRouter:
    request = decoding_with(msgspec.json.Decoder(BotRequest).decode)
    moves = [
        NatsRoute(on_move_request, subject, queue=level, decoder=request)
        for subject, level in _LEVEL_BY_SUBJECT.items()
    ]
    # A work queue answers these later.
    questions = [
        NatsRoute(on_question, subject, queue="bots", decoder=decoding_with(decode), no_reply=True)
        for subject, decode in (
            (subjects.HINTS, advice_decoder.decode),
            (subjects.ADVICE, advice_decoder.decode),
            (subjects.REVIEWS, bytes),
        )
    ]
    return NatsRouter(handlers=[*moves, *questions])


async def on_move_request(
    request: BotRequest, message: FromContext[NatsMessage], expert: FromContext[Expert]
) -> bytes:
    # A subscription with a backlog never waits by itself, and would hold up the other levels.
    await asyncio.sleep(0)
    view, level = request.table, _LEVEL_BY_SUBJECT[message.raw_message.subject]
    log_about(table=view.id)
    with MOVE_SECONDS.labels(level).time():
        move = move_of(every_level(expert)[level], view)
    log.debug("bot_moved", bot=level, decision=move.decision)
    solved_table = expert.outlook(view.rules).solved.id if level == "expert" else None
    signature = BotSignature(VERSIONS[level], solved_table)
    return msgspec.json.encode(msgspec.to_builtins(move) | msgspec.to_builtins(signature))


async def on_question(
    question: AdviceQuestion | bytes,
    message: FromContext[NatsMessage],
    work_queues: FromContext[Mapping[str, WorkQueue[AdviceQuestion | bytes]]],
) -> None:
    await work_queues[message.raw_message.subject].put(question, message.reply_to)
