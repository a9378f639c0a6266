"""The bots that a host can seat, and which of them are online."""

import asyncio
import time

from nats.aio.client import Client

from tenthousand.app.bot_tokens import BotTokens
from tenthousand.app.forbidden_words import ForbiddenWords
from tenthousand.bus.connection import is_ready
from tenthousand.bus.online_bots import OnlineBots
from tenthousand.game.listings import Bots, BotStatus
from tenthousand.refusal import Refusal
from tenthousand.store.database import StoreFailed
from tenthousand.strategy.levels import LEVELS

FRESH_FOR_S = 0.5


class BotList:
    """All callers share one answer, or one failure, so more callers add no work."""

    def __init__(self, nats: Client, tokens: BotTokens, words: ForbiddenWords) -> None:
        self.online = OnlineBots(nats)
        self._nats = nats
        self._tokens = tokens
        self._words = words
        self._latest: Bots | None = None
        self._stale_from_s = 0.0
        self._reading = asyncio.Lock()

    async def read(self) -> Bots:
        async with self._reading:
            if time.monotonic() >= self._stale_from_s:
                try:
                    self._latest = await self._read_afresh() if self._nats.is_connected else None
                except StoreFailed:
                    self._latest = None
                self._stale_from_s = time.monotonic() + FRESH_FOR_S
        if self._latest is None:
            raise Refusal("unavailable", "The service cannot tell which bots are online just now.")
        return self._latest

    async def _read_afresh(self) -> Bots:
        has_worker, subscribed = await asyncio.gather(
            is_ready(self._nats, "bots"), self.online.subscribed()
        )
        online = self.online.announced() | (subscribed or set())
        known = online | {holder.name for holder in await self._tokens.holders()}
        outside = sorted(await self._words.allowed_bots(known - set(LEVELS)))
        bots = [BotStatus(name, built_in=True, online=has_worker) for name in LEVELS]
        bots += [BotStatus(name, built_in=False, online=name in online) for name in outside]
        return Bots(bots, partial=subscribed is None)
