"""A stand-in for the issuer of a site's JWTs, which serves its keys on loopback.

api = await gateway_with(**issuer.settings)
ana = await api.log_in(issuer.jwt("ana", name="Ana"))
"""

import asyncio
import json
from functools import cache

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa

from tenthousand.runtime.clock import system_clock
from tenthousand.runtime.http import serve_http
from tests.support.ports import free_port

NAME, AUDIENCE = "https://accounts.example", "dice"
_CURVES = {"ES256": ec.SECP256R1, "ES256K": ec.SECP256K1, "ES384": ec.SECP384R1}


@cache
def private_key(kid, algorithm):
    if algorithm == "EdDSA":
        return ed25519.Ed25519PrivateKey.generate()
    if algorithm.startswith("ES"):
        return ec.generate_private_key(_CURVES.get(algorithm, ec.SECP521R1)())
    return rsa.generate_private_key(65537, 2048)


def public_jwk(kid, algorithm="RS256", **members):
    key = private_key(kid, algorithm).public_key()
    return jwt.get_algorithm_by_name(algorithm).to_jwk(key, as_dict=True) | {"kid": kid} | members


class StandInIssuer:
    def __init__(self, port):
        self.clock = system_clock  # a test that skips time gives it the same clock
        self.settings = {
            "jwks_url": f"http://127.0.0.1:{port}/keys",
            "jwt_issuer": NAME,
            "jwt_audience": AUDIENCE,
        }
        self.keys = [public_jwk("first")]
        self.answer = None  # a status and a body, to send in place of the keys
        self.fetches = 0
        self.answering = asyncio.Event()  # while it is clear, answers are held back
        self.answering.set()

    def claims(self, sub="account-1", **changes):
        """They are good for a day. A claim that is given as None is left out."""
        usual = {"iss": NAME, "aud": AUDIENCE, "sub": sub, "exp": self.clock() // 1000 + 86_400}
        return {name: value for name, value in (usual | changes).items() if value is not None}

    def jwt(self, sub="account-1", *, kid="first", algorithm="RS256", headers=None, **changes):
        """`kid` chooses the key that signs. `headers` replaces the header that names it."""
        headers = {"kid": kid} if headers is None else headers
        payload = json.dumps(self.claims(sub, **changes)).encode()
        return jwt.PyJWS().encode(payload, private_key(kid, algorithm), algorithm, headers)

    async def __call__(self, scope, receive, send):
        status, body = self.answer or (200, json.dumps({"keys": self.keys}).encode())
        self.fetches += 1
        await self.answering.wait()
        await send({"type": "http.response.start", "status": status})
        await send({"type": "http.response.body", "body": body})


@pytest.fixture
async def issuer():
    port = free_port()
    stand_in = StandInIssuer(port)
    async with serve_http(stand_in, "127.0.0.1", port, interface="asgi3"):
        yield stand_in
        stand_in.answering.set()
