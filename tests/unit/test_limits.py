import resource

import pytest

from tenthousand.refusal import Refusal
from tenthousand.runtime.fault import Fault
from tenthousand.runtime.settings import read_settings
from tenthousand_gateway import limits
from tenthousand_gateway.addresses import counted_as
from tenthousand_gateway.allowances import Allowance
from tenthousand_gateway.lines import room_for_lines


class Clock:
    now_ms = 10**12

    def __call__(self):
        return self.now_ms


def wait_ms(allowance, client="a"):
    try:
        allowance.spend(client)
    except Refusal as refusal:
        return refusal.problem.retry_after_ms
    return 0


def three_then_one_a_second(clock):
    return Allowance(limits.Rate(3, 1000, "things"), clock, enforced=True)


def test_an_allowance_comes_back_at_its_rate_and_never_past_its_size():
    allowance = three_then_one_a_second(clock := Clock())
    assert [wait_ms(allowance) for _ in range(5)] == [0, 0, 0, 1000, 1000]
    assert wait_ms(allowance, "another") == 0
    clock.now_ms += 1400
    assert [wait_ms(allowance) for _ in range(2)] == [0, 600]
    clock.now_ms += 10**9
    assert [wait_ms(allowance) for _ in range(4)] == [0, 0, 0, 1000]


def test_a_clock_that_is_set_back_locks_nobody_out():
    allowance = three_then_one_a_second(clock := Clock())
    allowance.spend("a")
    clock.now_ms -= 10**9
    assert wait_ms(allowance) == 1000


def test_only_so_many_clients_are_remembered_and_one_who_keeps_trying_stays(monkeypatch):
    monkeypatch.setattr(limits, "MOST_REMEMBERED", 10)
    allowance = three_then_one_a_second(Clock())
    for number in range(100):
        allowance.spend(str(number))
        assert bool(wait_ms(allowance)) == (number >= 3)
    assert len(allowance) == 10


def test_a_script_that_plays_as_fast_as_it_is_answered_is_not_refused():
    allowance = Allowance(limits.COMMANDS, clock := Clock(), enforced=True)
    for _ in range(1400):
        allowance.spend("script")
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
    assert (counted_as(one) == counted_as(other)) == same


@pytest.mark.parametrize(
    ("hard", "lines"), [(1024, 824), (4096, 3896), (resource.RLIM_INFINITY, 12_000)]
)
def test_lines_never_take_every_open_file(monkeypatch, hard, lines):
    monkeypatch.setattr(resource, "getrlimit", lambda _: (1024, hard))
    monkeypatch.setattr(resource, "setrlimit", lambda *_: None)
    assert room_for_lines() == lines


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
