"""Which JWTs are accepted, and how the issuer's keys are fetched and kept."""

import asyncio
import hmac
import json
import time

import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from jwt.algorithms import RSAAlgorithm
from jwt.utils import base64url_encode

from tenthousand.app import issuer_keys
from tenthousand.app.issuer import Issuer
from tenthousand.app.issuer_keys import ALGORITHMS, MAX_AGE_MS, REFRESH_MS, RETRY_MS
from tenthousand.refusal import Refusal
from tenthousand.runtime.fault import Fault
from tenthousand.runtime.settings import Settings, read_settings
from tests.support.issuer import private_key, public_jwk
from tests.support.ports import free_port
from tests.support.waiting import until

NO_KEY = "unauthenticated: The JWT has no signature by a key that the issuer publishes."


@pytest.fixture
def judge(issuer, clock, monkeypatch):
    """Gives "ok" for a good JWT, and otherwise the refusal's code and detail."""
    monkeypatch.setattr(issuer_keys, "FETCH_INTERVAL_S", 0.05)
    issuer.clock = clock
    checker = Issuer.of(Settings(**issuer.settings), clock)

    async def judge(token):
        try:
            await checker.verify(token)
        except Refusal as refusal:
            return f"{refusal.code}: {refusal}"
        return "ok"

    return judge


def by_hand(header, claims, secret=None):
    signed = b".".join(base64url_encode(json.dumps(part).encode()) for part in (header, claims))
    signature = hmac.digest(secret, signed, "sha256") if secret else b""
    return (signed + b"." + base64url_encode(signature)).decode()


async def test_every_asymmetric_algorithm_works_with_and_without_a_key_id(issuer, judge):
    issuer.keys = [public_jwk(algorithm, algorithm) for algorithm in ALGORITHMS]
    for each in ALGORITHMS:
        assert await judge(issuer.jwt(kid=each, algorithm=each)) == "ok", each
        assert await judge(issuer.jwt(kid=each, algorithm=each, headers={})) == "ok", each
    assert issuer.fetches == 1


async def test_a_bad_jwt_is_refused_with_its_cause(issuer, judge, clock):
    now_s, claims = clock() // 1000, issuer.claims()
    public = private_key("first", "RS256").public_key()
    pem = public.public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo)
    for token, cause in [
        (issuer.jwt(kid="forged", headers={"kid": "first"}), "no signature by a key"),
        (issuer.jwt(kid="forged", headers={}), "no signature by a key"),
        (issuer.jwt(kid="forged"), "no signature by a key"),
        (issuer.jwt(iss="https://accounts"), "another issuer"),
        (issuer.jwt(iss=None), "no `iss`"),
        (issuer.jwt(aud="chess"), "another audience"),
        (issuer.jwt(aud=None), "no `aud`"),
        (issuer.jwt(exp=now_s - 30), "has expired"),
        (issuer.jwt(exp=float("nan")), "has expired"),
        (issuer.jwt(exp=None), "field `exp`"),
        (issuer.jwt(exp="never"), "$.exp"),
        (issuer.jwt(exp=10**400), "$.exp"),
        (issuer.jwt(nbf=now_s + 31), "not valid yet"),
        (issuer.jwt(iat=now_s + 31), "not valid yet"),
        (issuer.jwt(None), "field `sub`"),
        (issuer.jwt(7), "$.sub"),
        (issuer.jwt(""), "$.sub"),
        (by_hand({"alg": "none", "kid": "first"}, claims), "must be signed with"),
        (by_hand({"alg": "HS256", "kid": "first"}, claims, pem), "must be signed with"),
        (by_hand({"alg": ["RS256"]}, claims), "must be signed with"),
        (by_hand({"alg": "RS256", "kid": "first"}, claims), "no signature by a key"),
        (by_hand({"alg": "RS256", "kid": 1}, claims), "malformed"),
        (by_hand({"alg": "RS256", "crit": ["\ud800"]}, claims), "malformed"),
        *((garbage, "malformed") for garbage in ("", "dice", "a.b.c", "é.\0.", "W10.W10.W10")),
    ]:
        verdict = await judge(token)
        assert verdict.startswith("unauthenticated: The JWT "), token
        assert cause in verdict, token


async def test_clocks_may_differ_a_little_and_a_jwt_may_have_other_audiences(issuer, judge, clock):
    now_s = clock() // 1000
    for claims in ({"exp": now_s - 29}, {"nbf": now_s + 29.5}, {"aud": ["chess", "dice"]}):
        assert await judge(issuer.jwt(**claims)) == "ok"


async def test_keys_that_must_not_verify_are_skipped(issuer, judge):
    private = RSAAlgorithm.to_jwk(private_key("private", "RS256"), as_dict=True)
    short = RSAAlgorithm.to_jwk(rsa.generate_private_key(65537, 1024).public_key(), as_dict=True)
    skipped = [
        public_jwk("encrypts", use="enc"),
        public_jwk("wraps", key_ops=["wrapKey"]),
        public_jwk("oaep", alg="RSA-OAEP"),
        public_jwk("pss", alg="PS256"),
        public_jwk("broken", n=5),
        private | {"kid": "private", "key_ops": ["sign", "verify"]},
        short | {"kid": "short"},
        {"kty": "oct", "kid": "secret", "k": "c2VjcmV0"},
    ]
    issuer.keys = [None, "key", {}, {"kty": [], "key_ops": 1}, *skipped, public_jwk("first")]
    assert await judge(issuer.jwt()) == "ok"
    for key in skipped:
        assert await judge(issuer.jwt(kid=key["kid"])) == NO_KEY, key["kid"]


async def test_a_new_key_that_has_an_old_keys_id_works_at_once(issuer, judge):
    assert await judge(issuer.jwt()) == "ok"
    issuer.keys = [public_jwk("second") | {"kid": "first"}]
    assert await judge(issuer.jwt(kid="second", headers={"kid": "first"})) == "ok"
    assert await judge(issuer.jwt()) == NO_KEY


@pytest.mark.parametrize("headers", [None, {}], ids=["with kid", "without kid"])
async def test_a_new_key_works_right_after_an_earlier_fetch(issuer, judge, headers):
    assert await judge(issuer.jwt()) == "ok"
    issuer.keys = [public_jwk("second")]
    assert await judge(issuer.jwt(kid="second", headers=headers)) == "ok"
    assert await judge(issuer.jwt(headers=headers)) == NO_KEY


async def test_a_new_key_works_although_an_earlier_fetch_is_still_under_way(issuer, judge):
    issuer.answering.clear()
    old = asyncio.create_task(judge(issuer.jwt()))
    await until(lambda: issuer.fetches)
    issuer.keys.append(public_jwk("second"))
    new = asyncio.create_task(judge(issuer.jwt(kid="second")))
    issuer.answering.set()
    assert await asyncio.gather(old, new) == ["ok", "ok"]


@pytest.mark.parametrize("jump_ms", [REFRESH_MS, -2 * REFRESH_MS])
async def test_a_removed_key_stops_working_at_the_next_refresh(issuer, judge, clock, jump_ms):
    assert await judge(issuer.jwt()) == "ok"
    issuer.keys = []
    clock.ms += REFRESH_MS - 1
    assert await judge(issuer.jwt()) == "ok"
    clock.ms += jump_ms
    assert await judge(issuer.jwt()) == NO_KEY


async def test_logins_at_once_share_one_fetch(issuer, judge):
    assert set(await asyncio.gather(*(judge(issuer.jwt()) for _ in range(50)))) == {"ok"}
    assert issuer.fetches == 1


async def test_unknown_key_ids_cannot_flood_the_issuer(issuer, judge):
    async def flood(client):
        tokens = (by_hand({"alg": "RS256", "kid": f"{client} {n}"}, {}) for n in range(5))
        assert [await judge(token) for token in tokens] == [NO_KEY] * 5

    began_s = time.monotonic()
    await asyncio.gather(*map(flood, range(100)))
    assert issuer.fetches <= min(10, 1 + (time.monotonic() - began_s) / 0.049)


async def test_a_cached_key_does_not_wait_for_a_fetch_of_another(issuer, judge):
    assert await judge(issuer.jwt()) == "ok"
    issuer.answering.clear()
    unknown = asyncio.create_task(judge(issuer.jwt(kid="second")))
    await until(lambda: issuer.fetches == 2)
    assert await judge(issuer.jwt()) == "ok"
    issuer.answering.set()
    assert await unknown == NO_KEY


async def test_a_bad_answer_is_unavailable_and_spoils_no_cached_key(issuer, judge):
    assert await judge(issuer.jwt()) == "ok"
    good = json.dumps({"keys": [public_jwk("second")]}).encode()
    rubbish = (b"", b"<html>", b"[]", b"{}", b'{"keys": 1}', b'{"keys": ["\xff"]}')
    deep, huge = b'{"keys": ' + b"[" * 100_000, good + b" " * issuer_keys.MAX_SET_BYTES
    for answer in [(500, good), (302, good), *((200, body) for body in (*rubbish, deep, huge))]:
        issuer.answer = answer
        assert (await judge(issuer.jwt(kid="second"))).startswith("unavailable")
        assert await judge(issuer.jwt()) == "ok"
    issuer.answer = (200, good)
    assert await judge(issuer.jwt(kid="second")) == "ok"


async def test_logins_share_one_wait_for_a_slow_issuer(issuer, judge, monkeypatch):
    monkeypatch.setattr(issuer_keys, "FETCH_TIMEOUT_S", 1)
    issuer.answering.clear()
    first = asyncio.create_task(judge(issuer.jwt()))
    await until(lambda: issuer.fetches)
    verdicts = await asyncio.gather(first, judge(issuer.jwt()))
    assert all(verdict.startswith("unavailable") for verdict in verdicts)
    assert issuer.fetches == 1


async def test_an_issuer_that_is_not_listening_is_unavailable(issuer, clock):
    settings = issuer.settings | {"jwks_url": f"http://127.0.0.1:{free_port()}/keys"}
    with pytest.raises(Refusal) as refused:
        await Issuer.of(Settings(**settings), clock).verify(issuer.jwt())
    assert refused.value.code == "unavailable"


async def test_cached_keys_work_for_an_hour_while_the_issuer_fails(issuer, judge, clock):
    assert await judge(issuer.jwt()) == "ok"
    issuer.answer, ends_ms = (503, b""), clock.ms + MAX_AGE_MS
    for step_ms, fetches in ((REFRESH_MS, 2), (RETRY_MS - 1, 2), (1, 3)):
        clock.ms += step_ms
        assert (await judge(issuer.jwt()), issuer.fetches) == ("ok", fetches)
    clock.ms = ends_ms - 1
    assert await judge(issuer.jwt()) == "ok"
    clock.ms = ends_ms
    assert (await judge(issuer.jwt())).startswith("unavailable")
    issuer.answer = None
    assert await judge(issuer.jwt()) == "ok"


def test_the_three_settings_go_together(monkeypatch):
    monkeypatch.setenv("TENK_JWT_ISSUER", "https://accounts.example")
    with pytest.raises(Fault, match=r"^Logins need .* Set TENK_JWKS_URL and TENK_JWT_AUDIENCE too"):
        read_settings()
    monkeypatch.setenv("TENK_JWT_AUDIENCE", "dice")
    for url in ("accounts.example/keys", "ftp://accounts.example", "https://accounts.example:x"):
        monkeypatch.setenv("TENK_JWKS_URL", url)
        with pytest.raises(Fault, match=r"^TENK_JWKS_URL: .*URL"):
            read_settings()
    monkeypatch.setenv("TENK_JWKS_URL", "https://accounts.example/keys")
    assert str(read_settings().jwks_url) == "https://accounts.example/keys"
