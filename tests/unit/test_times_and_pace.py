"""Formatting times, and the benchmark's timetable."""

from datetime import UTC, datetime, timedelta

from hypothesis import given
from hypothesis import strategies as st

from tenthousand.game.times import to_ms, to_text
from tenthousand_cli.bench.pace import Pace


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
