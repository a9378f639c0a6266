"""Check a JWT from the issuer of a site's own accounts. No refusal quotes the JWT."""

from typing import Annotated, Any

import jwt
import msgspec
from jwt.types import Options
from jwt.utils import base64url_decode

from tenthousand.app.issuer_keys import ALGORITHMS, IssuerKeys
from tenthousand.refusal import Refusal
from tenthousand.runtime.clock import Clock
from tenthousand.runtime.settings import Settings

LEEWAY_S = 30

# PyJWT would read the system's clock, so `Issuer` checks the times by the service's.
_LEFT_TO_US: Options = {
    "verify_exp": False,
    "verify_nbf": False,
    "verify_iat": False,
    "verify_sub": False,
    "verify_jti": False,
}


class Claims(msgspec.Struct, frozen=True):
    iss: str
    sub: Annotated[str, msgspec.Meta(min_length=1)]
    exp: float
    nbf: float = 0
    iat: float = 0
    # A name of the wrong type must not make the JWT bad.
    name: Any = None
    preferred_username: Any = None


class Issuer:
    def __init__(self, keys: IssuerKeys, name: str, audience: str, clock: Clock) -> None:
        self._keys = keys
        self._name = name
        self._audience = audience
        self._clock = clock

    @classmethod
    def of(cls, settings: Settings, clock: Clock) -> "Issuer | None":
        if not (settings.jwks_url and settings.jwt_issuer and settings.jwt_audience):
            return None
        keys = IssuerKeys(str(settings.jwks_url), clock)
        return cls(keys, settings.jwt_issuer, settings.jwt_audience, clock)

    async def verify(self, token: str) -> Claims:
        try:
            key = await self._key_for(token)
            payload = jwt.decode(
                token, key, ALGORITHMS, _LEFT_TO_US, audience=self._audience, issuer=self._name
            )
            claims = msgspec.convert(payload, Claims)
        except (jwt.PyJWTError, msgspec.ValidationError) as error:
            raise _refusal(_cause(error)) from None
        now_s = self._clock() / 1000
        if not now_s < claims.exp + LEEWAY_S:  # `>=` would accept NaN
            raise _refusal("has expired")
        if max(claims.nbf, claims.iat) > now_s + LEEWAY_S:
            raise _refusal("is not valid yet")
        return claims

    async def _key_for(self, token: str) -> jwt.PyJWK:
        header = jwt.get_unverified_header(token)
        algorithm, key_id = header.get("alg"), header.get("kid")
        if algorithm not in ALGORITHMS:
            raise _refusal(f"must be signed with one of {', '.join(ALGORITHMS)}")

        signed, _, encoded = token.rpartition(".")
        signature = base64url_decode(encoded)

        # The signature decides, since an issuer may give a new key an old key's id. `jwt.decode`
        # checks it again, but is too slow to try on every key.
        def fits(key: jwt.PyJWK) -> bool:
            is_meant = key.algorithm_name == algorithm and key_id in (None, key.key_id)
            return is_meant and key.Algorithm.verify(signed.encode(), key.key, signature)

        if key := await self._keys.find(fits):
            return key
        raise _refusal("has no signature by a key that the issuer publishes")


def _cause(error: Exception) -> str:
    match error:
        case jwt.InvalidIssuerError():
            return "is from another issuer"
        case jwt.InvalidAudienceError():
            return "is for another audience"
        case jwt.MissingRequiredClaimError():
            return f"has no `{error.claim}`"
        case msgspec.ValidationError():
            return f"has a missing or wrong claim: {error}"
    return "is malformed"


def _refusal(cause: str) -> Refusal:
    return Refusal("unauthenticated", f"The JWT {cause}.")
