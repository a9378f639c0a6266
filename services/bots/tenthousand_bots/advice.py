"""Compute hints, advice and reviews."""

import hashlib

from msgspec.structs import replace

from tenthousand.bus.questions import AdviceQuestion, pack, unpack_log
from tenthousand.strategy.advice import advise
from tenthousand.strategy.expert import Expert, every_level
from tenthousand.strategy.review import Reviewer
from tenthousand_bots.work_queue import let_moves_through

# Everyone at a table asks for the same review at once.
MAX_CACHED_REVIEWS = 32


class Adviser:
    def __init__(self, expert: Expert) -> None:
        self._expert = expert
        self._reviews: dict[bytes, bytes] = {}

    async def advise(self, question: AdviceQuestion) -> bytes:
        advice = advise(self._expert, question.position, every_level(self._expert)[question.level])
        return pack(replace(advice, decision=question.decision))

    async def review(self, packed_log: bytes) -> bytes:
        key = hashlib.sha256(packed_log).digest()
        if key not in self._reviews:
            reviewer = Reviewer(self._expert, unpack_log(packed_log))
            for _ in reviewer.turns():
                await let_moves_through()
            self._reviews[key] = pack(reviewer.report())
            if len(self._reviews) > MAX_CACHED_REVIEWS:
                del self._reviews[next(iter(self._reviews))]
        return self._reviews[key]
