"""Ask a bot for its move over NATS."""

import asyncio
from typing import NamedTuple

import msgspec
from nats.aio.client import Client
from nats.errors import Error as NatsError

from tenthousand.bus import subjects
from tenthousand.bus.messages import BotRequest, BotSignature
from tenthousand.game.commands import Move, parse_move
from tenthousand.game.view import View
from tenthousand.refusal import Refusal, parse

ANSWER_MS = 3_000
NO_WORKER_S = 0.2

_signature = msgspec.json.Decoder(BotSignature)


class BotAnswer(NamedTuple):
    move: Move
    version: str | None


async def ask_bot(nats: Client, bot: str, view: View) -> BotAnswer:
    """Raises a refusal if the answer is late or is not a move."""
    subject, request = subjects.built_in_bot(bot), msgspec.json.encode(BotRequest(view))
    answer_s = ANSWER_MS / 1000
    # A request can be lost with its worker, so a second goes at half time. Either may be answered.
    asked = [asyncio.create_task(_request(nats, subject, request))]
    try:
        done, _ = await asyncio.wait(asked, timeout=answer_s / 2)
        if not done:
            asked.append(asyncio.create_task(_request(nats, subject, request)))
            done, _ = await asyncio.wait(
                asked, timeout=answer_s / 2, return_when=asyncio.FIRST_COMPLETED
            )
    finally:
        for task in asked:
            task.cancel()
    if not done:
        raise Refusal("unavailable", f"No answer came within {answer_s:g} s.")
    reply = done.pop().result()
    return BotAnswer(parse_move(reply), parse(_signature, reply).version)


async def _request(nats: Client, subject: str, request: bytes) -> bytes:
    while True:
        try:
            if nats.is_connected:
                return (await nats.request(subject, request, timeout=2 * ANSWER_MS / 1000)).data
        except NatsError:
            pass  # nobody is listening yet: a worker may be restarting
        await asyncio.sleep(NO_WORKER_S)
