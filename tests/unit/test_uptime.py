"""The outage rule: what a gateway's heartbeat says, and what a table's owner makes of it."""

import pytest

from tenthousand.bus.uptime import NOTICE_LOSS_MS, Heartbeat, Uptime, decode_heartbeat
from tenthousand.client import backoff, websocket
from tenthousand.game.deadlines import Deadline
from tenthousand.refusal import Refusal, unavailable
from tenthousand_gateway.live.reconnections import Reconnections


class Owner:
    """A table's owner from second 0 on, with a turn that is due at second 100."""

    def __init__(self):
        self.now_s = 0
        self.uptime = Uptime(lambda: round(self.now_s * 1000), lambda: self.now_s)
        self.numbers = {}

    def serve(self, start_s, end_s, gateways="a", *, reconnecting=False):
        """Each letter is a gateway, which sends a heartbeat every second."""
        for self.now_s in range(start_s, end_s + 1):
            for gateway in gateways:
                number = self.numbers[gateway] = self.numbers.get(gateway, 0) + 1
                self.uptime.record_heartbeat(Heartbeat(gateway, number, reconnecting))

    def put_off_until_s(self, *, now_s=None, held_since_s=0):
        self.now_s = now_s or self.now_s
        due_ms = self.uptime.put_off_until(Deadline(100_000, 20_000), held_since_s * 1000)
        return due_ms and due_ms / 1000

    def times_out_at_s(self, gateways="a", **heartbeat):
        while self.put_off_until_s() is not None:
            assert self.now_s < 1000
            self.serve(self.now_s + 1, self.now_s + 1, gateways, **heartbeat)
        return self.now_s


@pytest.fixture
def owner():
    return Owner()


@pytest.mark.parametrize("gateways", ["a", "ab"])
def test_with_unbroken_service_a_deadline_is_enforced_on_time(owner, gateways):
    owner.serve(0, 99, gateways)
    assert owner.put_off_until_s() == 100
    assert owner.times_out_at_s(gateways) == 100


@pytest.mark.parametrize("others", ["", "b"])
@pytest.mark.parametrize(("back_at_s", "expected"), [(95, 100), (96, 116)])
def test_only_a_stall_of_over_five_seconds_restarts_the_grace(owner, others, back_at_s, expected):
    owner.serve(0, 90, "a" + others)
    owner.serve(91, back_at_s - 1, others)
    assert owner.times_out_at_s("a" + others) == expected


def test_a_missing_heartbeat_restarts_the_grace(owner):
    owner.serve(0, 90)
    owner.numbers["a"] += 1
    assert owner.times_out_at_s() == 91 + 20


def test_an_outage_that_begins_just_before_the_deadline_costs_no_turn(owner):
    owner.serve(0, 98)
    for now_s in (100, 102, 104, 170):
        assert owner.put_off_until_s(now_s=now_s) > now_s
    owner.serve(180, 180)
    assert owner.times_out_at_s() == 200


def test_a_new_lease_restarts_the_grace(owner):
    owner.serve(0, 100)
    assert owner.put_off_until_s(held_since_s=95) == 115


def test_a_gateway_that_restarts_within_a_second_is_an_outage(owner):
    owner.serve(0, 98)
    assert owner.times_out_at_s("b") == 98 + 12 + 20


@pytest.mark.parametrize("lost_at_s", [70, 90, 99])
def test_the_players_of_one_lost_gateway_of_two_have_time_to_notice(owner, lost_at_s):
    owner.serve(0, lost_at_s, "ab")
    assert owner.times_out_at_s("b") == lost_at_s + 12 + 20


def test_the_time_to_notice_covers_what_the_client_takes():
    assert NOTICE_LOSS_MS / 1000 > websocket.SILENCE_S + 2 * backoff.RECONNECT_S


@pytest.mark.parametrize(("before", "after"), [("a", "b"), ("ab", "b"), ("a", "ab")])
def test_the_grace_starts_when_the_last_client_is_back(owner, before, after):
    owner.serve(0, 90, before)
    owner.serve(91, 120, after, reconnecting=True)
    owner.serve(121, 123, after)  # the last client is backing off
    owner.serve(124, 124, after, reconnecting=True)
    assert owner.times_out_at_s(after) == 124 + 20


def test_without_an_outage_endless_reconnecting_stops_no_clock(owner):
    assert owner.times_out_at_s(reconnecting=True) == 100


@pytest.mark.parametrize(("before", "break_s"), [("a", 91), ("ab", 90)])
def test_endless_reconnecting_prolongs_an_outage_by_a_minute_at_most(owner, before, break_s):
    owner.serve(0, 90, before, reconnecting=True)
    assert owner.times_out_at_s("b", reconnecting=True) == break_s + 60 + 20


def test_tickets_need_only_some_gateway(owner):
    owner.serve(0, 90, "ab")
    owner.serve(91, 120, "bc", reconnecting=True)
    assert owner.uptime.served_since_ms() == 0


def test_heartbeats_are_numbered_and_each_process_has_its_own_name():
    first, second = Reconnections().heartbeats(), Reconnections().heartbeats()
    one, two, other = (decode_heartbeat(next(each)) for each in (first, first, second))
    assert (one.number, two.number, other.number) == (1, 2, 1)
    assert one.gateway == two.gateway != other.gateway


def test_a_heartbeat_reports_a_client_that_resumes_until_it_is_answered():
    reconnections = Reconnections()
    reports = (decode_heartbeat(each).reconnecting for each in reconnections.heartbeats())
    for after in (None, 0):  # a client that is new to its table
        with reconnections.waiting(after):
            assert not next(reports)
    with reconnections.waiting(7):
        assert [next(reports), next(reports)] == [True, True]
    assert [next(reports), next(reports)] == [True, False]
    with pytest.raises(Refusal), reconnections.waiting(7):
        raise unavailable()
    assert [next(reports), next(reports)] == [True, False]
