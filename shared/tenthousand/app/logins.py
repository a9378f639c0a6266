"""A site's own accounts. Each is one guest, who gets a new token at every login."""

import hashlib
import json
import re
import secrets
from collections.abc import Callable
from contextlib import suppress

from tenthousand.app.forbidden_words import ForbiddenWords
from tenthousand.app.guests import NewGuest
from tenthousand.app.issuer import Claims, Issuer
from tenthousand.refusal import Refusal
from tenthousand.runtime.clock import Clock
from tenthousand.store import logins
from tenthousand.store.database import Database

DEFAULT_NAME = "Player"

_EMAIL = re.compile(r"\S@\S")


class Logins:
    def __init__(
        self, database: Database, clock: Clock, words: ForbiddenWords, issuer: Issuer | None
    ) -> None:
        self._database = database
        self._clock = clock
        self._words = words
        self._issuer = issuer

    async def log_in(
        self, jwt: str, name: str | None, *, before_new_guest: Callable[[], None]
    ) -> NewGuest:
        """Only the first login names the guest, so no later one brings an old name back."""
        if self._issuer is None:
            detail = "This service has no logins, since its operator has not set TENK_JWKS_URL."
            raise Refusal("not_found", detail)
        claims = await self._issuer.verify(jwt)
        account_hash = hashlib.sha256(json.dumps([claims.iss, claims.sub]).encode()).digest()
        first_name = DEFAULT_NAME
        if not await logins.is_known(self._database, account_hash):
            first_name = await self._first_name(name, claims)
            before_new_guest()
        new_id, token = secrets.token_hex(12), secrets.token_urlsafe(32)
        found = await logins.add_token(
            self._database, account_hash, token, self._clock(), new_id=new_id, name=first_name
        )
        return NewGuest(*found, token)

    async def _first_name(self, chosen: str | None, claims: Claims) -> str:
        """A bad claim is passed over and not refused, because the caller cannot change it."""
        if chosen is not None:
            return await self._words.allowed_name(chosen)
        for name in (claims.name, claims.preferred_username):
            # Many issuers fill these claims with the email address or the subject.
            if isinstance(name, str) and name.strip() != claims.sub and not _EMAIL.search(name):
                with suppress(Refusal, UnicodeEncodeError):  # JSON can hold half a surrogate pair
                    return await self._words.allowed_name(name)
        return DEFAULT_NAME
