import resource

import pytest

from tenthousand.refusal import Refusal
from tenthousand.runtime.fault import Fault
from tenthousand.runtime.settings import read_settings
from tenthousand_gateway import limits
from tenthousand_gateway.limits.addresses import client_key
from tenthousand_gateway.limits.connections import raise_open_file_limit
from tenthousand_gateway.limits.rate_limits import RateLimit


class Clock:
    now_ms = 10**12

    def __call__(self):
        return self.now_ms


def wait_ms(rate_limit, client="a"):
    try:
        rate_limit.spend(client)
    except Refusal as refusal:
        return refusal.problem.retry_after_ms
    return 0


def three_then_one_a_second(clock):
    return RateLimit(limits.Rate(3, 1000, "things"), clock, enforced=True)


def test_a_rate_limit_refills_at_its_rate_and_never_past_its_burst():
    rate_limit = three_then_one_a_second(clock := Clock())
    assert [wait_ms(rate_limit) for _ in range(5)] == [0, 0, 0, 1000, 1000]
    assert wait_ms(rate_limit, "another") == 0
    clock.now_ms += 1400
    assert [wait_ms(rate_limit) for _ in range(2)] == [0, 600]
    clock.now_ms += 10**9
    assert [wait_ms(rate_limit) for _ in range(4)] == [0, 0, 0, 1000]


def test_a_clock_that_is_set_back_locks_nobody_out():
    rate_limit = three_then_one_a_second(clock := Clock())
    rate_limit.spend("a")
    clock.now_ms -= 10**9
    assert wait_ms(rate_limit) == 1000


def test_tracked_clients_are_bounded_and_one_who_keeps_trying_stays_tracked(monkeypatch):
    monkeypatch.setattr(limits, "MAX_TRACKED_CLIENTS", 10)
    rate_limit = three_then_one_a_second(Clock())
    for number in range(100):
        rate_limit.spend(str(number))
        assert bool(wait_ms(rate_limit)) == (number >= 3)
    assert len(rate_limit) == 10


def test_a_script_that_plays_as_fast_as_it_is_answered_is_not_refused():
    rate_limit = RateLimit(limits.COMMANDS, clock := Clock(), enforced=True)
    for _ in range(1400):
        rate_limit.spend("script")
        clock.now_ms += 3


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("192.0.2.1", "192.0.2.2", False),
        ("2001:db8:0:1::1", "2001:DB8:0:1:ffff::2", True),
        ("2001:db8:0:1::1", "2001:db8:0:2::1", False),
        ("::ffff:192.0.2.1", "192.0.2.1", True),
        ("::ffff:192.0.2.1", "::ffff:192.0.2.2", False),
        ("nonsense", "other nonsense", True),
    ],
)
def test_which_addresses_count_as_one(one, other, same):
    assert (client_key(one) == client_key(other)) == same


@pytest.mark.parametrize(
    ("hard", "connections"), [(1024, 824), (4096, 3896), (resource.RLIM_INFINITY, 12_000)]
)
def test_connections_never_take_every_open_file(monkeypatch, hard, connections):
    monkeypatch.setattr(resource, "getrlimit", lambda _: (1024, hard))
    monkeypatch.setattr(resource, "setrlimit", lambda *_: None)
    assert raise_open_file_limit() == connections


def test_proxies_and_origins_are_lists(monkeypatch):
    monkeypatch.setenv("TENK_TRUSTED_PROXIES", "10.0.0.0/8, ::1")
    monkeypatch.setenv("TENK_CORS_ORIGINS", "https://Dice.example:443/,http://localhost:8080")
    settings = read_settings()
    assert list(map(str, settings.trusted_proxies)) == ["10.0.0.0/8", "::1/128"]
    assert settings.cors_origins == ("https://dice.example", "http://localhost:8080")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("TENK_TRUSTED_PROXIES", "nginx"),
        ("TENK_TRUSTED_PROXIES", "*"),
        ("TENK_CORS_ORIGINS", "dice.example"),
        ("TENK_CORS_ORIGINS", "https://dice.example/play"),
        ("TENK_RATE_LIMITS", "maybe"),
    ],
)
def test_a_bad_setting_is_named(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(Fault, match=f"^{name}: "):
        read_settings()
