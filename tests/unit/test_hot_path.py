"""The shortcuts on a move's path give what the long way would."""

from datetime import UTC, datetime, timedelta

import msgspec
from hypothesis import given
from hypothesis import strategies as st

from tenthousand.bus import messages
from tenthousand.bus.parcels import FULL_BYTES, packed
from tenthousand.game.times import to_ms, to_text
from tenthousand_cli.bench.pace import Pace
from tenthousand_tables.outbox import MOST_KEPT, Outbox, Outgoing


@given(st.lists(st.integers(0, 20_000), max_size=40))
def test_parcels_hold_every_item_in_order_and_stay_small(sizes):
    items = [bytes([number]) * size for number, size in enumerate(sizes)]
    parcels = list(packed([messages.encode(item) for item in items]))
    assert [item for parcel in parcels for item in msgspec.msgpack.decode(parcel)] == items
    assert all(len(parcel) < FULL_BYTES + 21_000 for parcel in parcels)


@given(
    st.integers(0, 20),
    st.lists(
        st.tuples(st.integers(0, MOST_KEPT), st.integers(0, 3), st.integers(0, MOST_KEPT)),
        max_size=8,
    ),
)
def test_the_outbox_gives_what_postgres_would_or_says_that_it_cannot(inherited, steps):
    postgres = list(range(1, inherited + 1))
    outbox = Outbox(committed=inherited, relayed=0)
    for committed, refused, relayed in steps:
        first = outbox.numbered + refused + 1
        outbox.numbered = first + committed - 1
        postgres += range(first, first + committed)
        outbox.add(
            Outgoing(position, "t", "x", b"") for position in range(first, first + committed)
        )
        assert outbox.committed == max(postgres, default=0)
        waiting = [position for position in postgres if position > outbox.relayed]
        kept = outbox.next(relayed)
        if kept is None:
            assert len(waiting) > MOST_KEPT or waiting[0] <= inherited
        else:
            assert [each.position for each in kept] == waiting[:relayed]
        outbox.advance(max(waiting[:relayed], default=outbox.relayed))


def test_an_event_that_was_relayed_before_its_commit_was_heard_of_is_not_kept():
    outbox = Outbox(committed=0, relayed=0)
    outbox.advance(1)
    outbox.add(Outgoing(position, "t", "x", b"") for position in (1, 2))
    assert [each.position for each in outbox.next(10)] == [2]


@given(st.integers(-(10**12), 2 * 10**14))
def test_a_time_is_written_as_datetime_writes_it(ms):
    moment = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(milliseconds=ms)
    assert to_text(ms) == moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
    assert to_ms(to_text(ms)) == ms


async def test_a_slow_server_does_not_move_the_benchs_timetable():
    pace = Pace(3, head_start=0, offset_s=-100)  # the first move was due 100 s ago
    pace.begin()
    first_s = await pace.next_move()
    assert [round(wait_s) for wait_s in pace.overdue_s(first_s + 7)] == [7, 4, 1]
    pace.moved()
    assert round(await pace.next_move() - first_s) == 3
    assert [round(wait_s) for wait_s in pace.overdue_s(first_s + 7)] == [4, 1]


async def test_flat_out_a_move_with_no_answer_counts_as_waiting():
    pace = Pace(0, head_start=0, offset_s=0)
    pace.begin()
    sent_s = await pace.next_move()
    assert [round(wait_s) for wait_s in pace.overdue_s(sent_s + 7)] == [7]
    pace.moved()
    assert pace.overdue_s(sent_s + 7) == []
