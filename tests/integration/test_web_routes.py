import re

import pytest

from tests.support.http import http_client
from tests.support.images import qr_of
from tests.support.players import ok, refusal


@pytest.mark.shared_stack
async def test_the_page_is_strict_and_its_files_can_be_kept_for_good(api):
    page = await api.http.get("/table/any")
    policy = page.headers["content-security-policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy
    assert page.headers["cache-control"] == "no-cache"
    assert (await api.http.head("/")).status_code == 200

    paths = re.findall(r'(?:href|src)="(/web/[0-9a-f]{12}/[^"]+)"', page.text)
    assert len(paths) > 20
    for path in paths:
        file = await api.http.get(path)
        assert file.headers["content-encoding"] == "gzip", path
        assert "immutable" in file.headers["cache-control"]
    plain = await api.http.get(paths[-1], headers={"Accept-Encoding": "gzip;q=0"})
    assert "content-encoding" not in plain.headers
    icon = await api.http.get(next(path for path in paths if path.endswith(".svg")))
    assert icon.headers["content-security-policy"] == policy
    assert (await api.http.get("/web/another/main.js")).headers["cache-control"] == "no-store"
    for path in ("/web/v/types.d.ts", "/web/v/%2e%2e/app.py", "/web/images/x.png", "/no"):
        assert refusal(await api.http.get(path)) == (404, "not_found")


@pytest.mark.shared_stack
async def test_punctuation_after_a_link_leads_to_the_page_that_was_meant(api):
    for pasted, meant in {
        "/today.": "/today",
        "/today%E2%80%9D": "/today",
        "/)": "/",
        "/join/K7QXM4/)": "/join/K7QXM4",
        "/replay/a-1/!?at=7": "/replay/a-1?at=7",
    }.items():
        answer = await api.http.get(pasted)
        assert (answer.status_code, answer.headers["location"]) == (302, meant)
    for path in ("/todays.", "/v1/", "/%2Fevil.example/.", "/%5Cevil.example."):
        assert refusal(await api.http.get(path)) == (404, "not_found")


async def test_a_qr_code_holds_the_link_to_join(api, stack):
    assert ok(await api.http.get("/v1/address")) == {"public_url": None}
    assert (await api.http.get("/v1/codes/k7q-xm4/qr")).content == qr_of(f"{stack.url}/join/K7QXM4")
    given = await api.http.get("/v1/codes/K7QXM4/qr", params={"origin": "https://dice.example/"})
    assert given.content == qr_of("https://dice.example/join/K7QXM4")
    bad = await api.http.get("/v1/codes/K7QXM4/qr", params={"origin": "javascript:1"})
    assert refusal(bad) == (400, "invalid")
    assert refusal(await api.http.get("/v1/codes/short/qr")) == (404, "not_found")


@pytest.mark.local_programs
@pytest.mark.slow
async def test_lan_prints_the_public_address_with_its_qr_code(up):
    await up.start("--lan", TENK_PUBLIC_URL="http://dice.example:8000/")
    assert "open http://dice.example:8000\n" in up.output
    assert "█▀" in up.output
    async with http_client() as http:
        told = ok(await http.get(f"{up.url}/v1/address"))
    assert told == {"public_url": "http://dice.example:8000"}
