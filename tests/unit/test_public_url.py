"""A public URL with a base path: which are accepted, and what is made of them."""

import pytest

from tenthousand.runtime.fault import Fault
from tenthousand.runtime.public_url import RESERVED_SEGMENTS
from tenthousand.runtime.settings import read_settings
from tenthousand_cli.terminal.links import gateway_url
from tenthousand_gateway.app import ROUTERS
from tenthousand_gateway.base_path import site_at


def test_the_base_path_is_the_public_urls_path(monkeypatch):
    for typed, base_path in {
        "https://club.example/": "",
        "https://table": "",
        "https://club.example/dice/": "/dice",
        "http://[::1]:8000/~ana/Games_2.0/table-top": "/~ana/Games_2.0/table-top",
    }.items():
        monkeypatch.setenv("TENK_PUBLIC_URL", typed)
        settings = read_settings()
        assert (settings.public_url, settings.base_path) == (typed.rstrip("/"), base_path)


def test_a_path_that_could_not_work_is_refused_with_the_reason(monkeypatch):
    malformed = ("//", "//dice", "/..", "/a/./b", "/a?b", "/a#b", "/a b", '/a"', "/%64", "/würfel")
    for path, reason in {
        **dict.fromkeys(malformed, "it must look like"),
        "/" + "a" * 100: "its path may have at most 100",
        "/table": "the game itself uses /table,",
        "/v1/dice": "the game itself uses /v1,",
        "/games/Join/": "the game itself uses /Join,",
    }.items():
        monkeypatch.setenv("TENK_PUBLIC_URL", f"https://club.example{path}")
        with pytest.raises(Fault, match=f"TENK_PUBLIC_URL: {reason}"):
            read_settings()


def test_every_first_segment_of_the_gateways_paths_is_reserved():
    segments = {route.path.split("/")[1] for router in ROUTERS for route in router.routes}
    assert segments - {""} == RESERVED_SEGMENTS


def test_an_origin_gets_the_base_path_once_and_may_have_no_other_path():
    for origin in ("http://dice", "http://dice/", "http://dice/dice", "http://dice/dice/"):
        assert site_at(origin, "/dice") == "http://dice/dice"
    for origin in ("http://dice/other", "http://dice/dicey", "http://dice/dice/dice", "/dice"):
        assert site_at(origin, "/dice") is None
    assert site_at("http://dice/dice", "") is None


def test_a_link_pasted_into_the_terminal_names_its_site(monkeypatch):
    monkeypatch.delenv("TENK_TOKEN", raising=False)
    for site in ("https://club.example/dice", "http://club.example:8000/games/transfer-list"):
        for page in ("/join/K7QXM4", "/table/0a1b", "/replay/0a1b?at=3", "/transfer#ABCD"):
            assert gateway_url(None, f"Come (to https://club.example/bar): {site}{page}.") == site
