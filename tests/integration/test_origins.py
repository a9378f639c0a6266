"""Pages on other origins can use the API only if TENK_CORS_ORIGINS names them."""

import pytest

from tenthousand_gateway import limits
from tests.support.guards import few

FRIEND, STRANGER = "https://friend.example", "https://stranger.example"
ALLOWED = "access-control-allow-origin"


def preflight(api, origin):
    asking = {
        "Access-Control-Request-Method": "PATCH",
        "Access-Control-Request-Headers": "authorization, content-type, last-event-id",
    }
    return api.http.options("/v1/guests/me", headers={"Origin": origin, **asking})


@pytest.mark.parametrize("origins", ["", FRIEND])
async def test_an_origin_that_is_not_named_is_not_allowed(gateway_with, origins):
    api = await gateway_with(cors_origins=origins)
    assert ALLOWED not in (await preflight(api, STRANGER)).headers
    assert ALLOWED not in (await api.http.get("/v1/presets", headers={"Origin": STRANGER})).headers


@pytest.mark.parametrize(("origins", "told"), [(f"http://a.example,{FRIEND}", FRIEND), ("*", "*")])
async def test_a_named_origin_reads_answers_refusals_and_streams(gateway_with, origins, told):
    api = await gateway_with("tables", cors_origins=origins, GUESTS=few(limits.GUESTS, 1))
    table = (await (await api.guest()).open())["id"]
    asked = await preflight(api, FRIEND)
    assert (asked.status_code, asked.headers[ALLOWED]) == (204, told)
    for method, path, body, status in [
        ("GET", "/v1/presets", None, 200),
        ("GET", f"/v1/tables/{table}/stream", None, 200),
        ("GET", "/v1/guests/me", None, 401),
        ("GET", "/nowhere", None, 404),
        ("POST", "/v1/guests", " " * 20_000, 413),
        ("POST", "/v1/guests", {"name": "Bo"}, 429),
    ]:
        async with api.http.stream(method, path, json=body, headers={"Origin": FRIEND}) as answer:
            assert (answer.status_code, answer.headers[ALLOWED]) == (status, told)
            assert answer.headers["access-control-expose-headers"] == "Retry-After"
