"""What a gateway's sockets for bots share: NATS, and the check of their tokens."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

from nats.aio.client import Client

from tenthousand.app.bot_tokens import BotTokens, no_such_bot
from tenthousand.store import bot_tokens
from tenthousand.store.database import Database
from tenthousand.store.tokens import token_hash
from tenthousand_gateway import limits
from tenthousand_gateway.limits.concurrency_limit import ConcurrencyLimit


class BotSockets:
    def __init__(self, nats: Client, tokens: BotTokens, *, by_address: bool) -> None:
        self.nats = nats
        self.tokens = tokens
        self.slots = ConcurrencyLimit(limits.BOT_SOCKETS, by_address=by_address)
        self._hashes: dict[asyncio.Event, bytes] = {}

    @contextmanager
    def watch_token(self, token: str, ended: asyncio.Event) -> Iterator[None]:
        """A revocation sets `ended`, and is raised as a refusal when the block ends.

        Enter this before checking the token, or a revocation in between would be missed.
        """
        self._hashes[ended] = token_hash(token)
        try:
            yield
        finally:
            is_revoked = self._hashes.pop(ended, None) is None
        if is_revoked:
            raise no_such_bot()

    async def end_revoked(self, database: Database) -> None:
        # A socket that opens during the query may have a newer token than the query sees.
        if watched := dict(self._hashes):
            valid = await bot_tokens.every_hash(database)
            for ended, hashed in watched.items():
                if hashed not in valid:
                    self._hashes.pop(ended, None)
                    ended.set()
