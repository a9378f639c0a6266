"""The public keys of the issuer of a site's JWTs, fetched when a login needs them.

A JWT whose key is not cached waits for a fetch that begins after it arrived. So a new key works at
once, and a key is called unknown only when the issuer has just said so. Fetches are spaced out, and
each serves all who wait, so no number of logins floods the issuer.

PyJWT's own client is not used: it blocks, and reads an answer of any size.
"""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import httpx
import msgspec
from jwt import PyJWK

from tenthousand.refusal import Refusal
from tenthousand.runtime.clock import Clock
from tenthousand.runtime.logs import log

# All are asymmetric. With HS256, anyone could sign by using a public key as the secret.
ALGORITHMS = (
    *("RS256", "RS384", "RS512", "PS256", "PS384", "PS512"),
    *("ES256", "ES256K", "ES384", "ES512", "EdDSA"),
)
REFRESH_MS = 300_000  # a key that the issuer removed works for at most this long
RETRY_MS = 30_000  # after a failed fetch, a login with a cached key does not wait for another
MAX_AGE_MS = 3_600_000  # how long cached keys work while the issuer fails
FETCH_INTERVAL_S = 1
FETCH_TIMEOUT_S = 3
MAX_SET_BYTES = 256 * 1024


class _KeySet(msgspec.Struct):
    keys: list[Any]


class _BadAnswer(Exception):
    pass


class IssuerKeys:
    def __init__(self, url: str, clock: Clock) -> None:
        self._url = url
        self._clock = clock
        self._tls = httpx.create_ssl_context()  # once, since loading the certificates blocks
        self._fetching = asyncio.Lock()
        self._keys: list[PyJWK] = []
        self._fetched_ms = 0
        self._failed_ms: int | None = None  # None if the last fetch worked
        self._covered_s = float("-inf")  # the last fetch serves the logins that came before this

    async def find(self, fits: Callable[[PyJWK], bool]) -> PyJWK | None:
        """None if the issuer has no such key. It is `unavailable` if the issuer cannot say."""
        if not self._is_due() and (key := self._cached(fits)):
            return key
        arrived_s = time.monotonic()
        async with self._fetching:
            if self._covered_s < arrived_s and (self._is_due() or not self._cached(fits)):
                await asyncio.sleep(max(0, self._covered_s + FETCH_INTERVAL_S - time.monotonic()))
                await self._fetch()
        key = self._cached(fits)
        if key is None and self._failed_ms is not None:
            detail = "The keys of the site's accounts cannot be fetched just now. Try again soon."
            raise Refusal("unavailable", detail)
        return key

    def _cached(self, fits: Callable[[PyJWK], bool]) -> PyJWK | None:
        keys = self._keys if self._is_within(MAX_AGE_MS, self._fetched_ms) else []
        return next(filter(fits, keys), None)

    def _is_due(self) -> bool:
        just_failed = self._failed_ms is not None and self._is_within(RETRY_MS, self._failed_ms)
        return not (just_failed or self._is_within(REFRESH_MS, self._fetched_ms))

    def _is_within(self, span_ms: int, of_ms: int) -> bool:
        return abs(self._clock() - of_ms) < span_ms  # the clock may have been set back

    async def _fetch(self) -> None:
        began_s = time.monotonic()
        try:
            async with asyncio.timeout(FETCH_TIMEOUT_S):
                body = await self._download()
            self._keys = await asyncio.to_thread(_usable_keys, body)
        except (httpx.HTTPError, OSError, _BadAnswer) as error:  # a timeout is an OSError
            log.warning("jwks_fetch_failed", error=str(error) or type(error).__name__)
            # Logins that came during this fetch share its failure, so none waits for two timeouts.
            self._covered_s, self._failed_ms = time.monotonic(), self._clock()
        else:
            self._covered_s, self._fetched_ms, self._failed_ms = began_s, self._clock(), None
            if not self._keys:
                log.warning("jwks_has_no_usable_key")

    async def _download(self) -> bytes:
        # A proxy could change the keys in a plain HTTP answer, so only HTTPS goes through one.
        http = httpx.AsyncClient(verify=self._tls, trust_env=self._url.startswith("https:"))
        # A small compressed answer could expand to any size.
        headers = {"Accept-Encoding": "identity"}
        async with http, http.stream("GET", self._url, headers=headers) as response:
            if response.status_code != httpx.codes.OK:
                raise _BadAnswer(f"the answer has status {response.status_code}")
            body = bytearray()
            async for chunk in response.aiter_raw():
                body += chunk
                if len(body) > MAX_SET_BYTES:
                    raise _BadAnswer(f"the answer is over {MAX_SET_BYTES:,} bytes")
            return bytes(body)


def _usable_keys(body: bytes) -> list[PyJWK]:
    try:
        listed = msgspec.json.decode(body, type=_KeySet).keys
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        raise _BadAnswer("the answer is not a JSON Web Key Set") from None
    return [key for jwk in listed if _is_for_verifying(jwk) for key in _for_each_algorithm(jwk)]


def _is_for_verifying(jwk: object) -> bool:
    if not isinstance(jwk, dict) or "d" in jwk:  # `d` is the private key, which anyone can now read
        return False
    uses = jwk.get("key_ops", ["verify"])
    return jwk.get("use", "sig") == "sig" and isinstance(uses, list) and "verify" in uses


def _for_each_algorithm(jwk: dict[str, Any]) -> Iterator[PyJWK]:
    """A `PyJWK` has one algorithm, but an RSA key that names none can be used with six."""
    for algorithm in ALGORITHMS:
        if jwk.get("alg", algorithm) == algorithm:
            # A malformed key can raise errors of many types, and must not spoil the other keys.
            with suppress(Exception):
                key = PyJWK(jwk, algorithm)
                if key.Algorithm.check_key_length(key.Algorithm.prepare_key(key.key)) is None:
                    yield key
