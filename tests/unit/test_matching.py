"""Who is seated in Find a game, and when."""

import pytest

from tenthousand.game.matching import GONE_MS, Ticket, parties

LONG_AGO_MS = -3_600_000


def queue(*ages_s, **silent_s):
    guests = zip("ABCDEFGHI", ages_s, strict=False)
    return [Ticket(guest, -1000 * age, -1000 * silent_s.get(guest, 0)) for guest, age in guests]


def seated_now(waiting, now_ms=0, served_since_ms=LONG_AGO_MS):
    return ["".join(party) for party in parties(waiting, now_ms, served_since_ms)]


def seatings(**asks_at_s):
    """Each party and the second at which it is seated, given when each guest asks."""
    tickets, seated = {}, {}
    for now_s in range(60):
        now_ms = 1000 * now_s
        for guest, times_s in asks_at_s.items():
            if now_s in times_s and guest not in "".join(seated):
                taken_ms = tickets[guest].taken_ms if guest in tickets else now_ms
                tickets[guest] = Ticket(guest, taken_ms, now_ms)
        tickets = {guest: t for guest, t in tickets.items() if t.seen_ms >= now_ms - GONE_MS}
        for party in seated_now(list(tickets.values()), now_ms):
            seated[party] = now_s
            tickets = {guest: t for guest, t in tickets.items() if guest not in party}
    return seated


@pytest.mark.parametrize(
    ("waiting", "seated"),
    [
        (queue(19.999, 5, 1), []),
        (queue(20, 5, 1), ["ABC"]),
        (queue(20), ["A"]),
        (queue(3, 2, 1, 0, 0), ["ABCD"]),
        (queue(*[30] * 9), ["ABCD", "EFGH", "I"]),
        (queue(20, 20, B=3), ["AB"]),
        (queue(24.999, 20, B=3.001), []),
        (queue(25, 20, B=3.001), ["A"]),
        (queue(9, 8, 7, 0, B=4), []),
        (queue(30, 30, 30, 30, 30, B=4), ["ACDE"]),
    ],
)
def test_who_is_seated(waiting, seated):
    assert seated_now(waiting) == seated


@pytest.mark.parametrize("last_asks_s", range(17))
def test_a_guest_who_has_gone_is_not_seated_and_costs_the_other_5_s_at_most(last_asks_s):
    seated = seatings(A=range(60), B=range(last_asks_s + 1))
    assert list(seated) == ["A"]
    assert seated["A"] <= 25


def test_guests_who_keep_coming_and_going_cannot_delay_a_party_further():
    assert seatings(A=range(60), B=[12], C=[16], D=[21], E=[26]) == {"A": 25}


@pytest.mark.parametrize("every_s", range(1, 16))
def test_a_client_that_asks_often_enough_to_keep_its_ticket_is_seated(every_s):
    for first_s in range(every_s):
        seated = seatings(A=range(60), B=range(first_s, 60, every_s))
        assert sorted("".join(seated)) == ["A", "B"]
        assert "AB" in seated or every_s > 8


def test_after_an_outage_a_party_waits_for_the_others_to_reconnect():
    waiting = queue(140, 140, B=130)
    assert seated_now(waiting, served_since_ms=1 - GONE_MS) == []
    assert seated_now(waiting, served_since_ms=-GONE_MS) == ["A"]
    assert seated_now(queue(140, 140), served_since_ms=0) == ["AB"]
