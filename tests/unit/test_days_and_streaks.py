import pytest

from tenthousand.game.days import day_at, is_day, reveal_ms
from tenthousand.game.identifiers import TABLE_ID, daily_table_id, day_of_table, derived_id
from tenthousand.game.listings import Result
from tenthousand.game.streaks import line_to_share, live_streak, streaks
from tenthousand.game.times import to_ms


def test_a_day_is_a_utc_date_and_is_revealed_two_hours_after_it_closes():
    assert day_at(to_ms("2028-03-01T12:59:59.999+13:00")) == "2028-02-29"
    assert reveal_ms("2026-12-31") == to_ms("2027-01-01T02:00:00Z")
    assert not any(map(is_day, ["2026-02-30", "20260301", "2026-3-1", "9999-12-31", "today", ""]))


def test_only_a_daily_tables_id_names_a_day():
    table = daily_table_id("2026-03-01", "token")
    assert TABLE_ID.fullmatch(table)
    assert day_of_table(table) == "2026-03-01"
    assert {day_of_table(each) for each in (derived_id("a"), "d20261399-a", "d" + "2" * 23)} == {
        None
    }


@pytest.mark.parametrize(
    ("today", "still_open", "streak"),
    [
        ("2026-03-01", [], 3),
        ("2026-03-02", [], 3),
        ("2026-03-03", [], 0),
        ("2026-03-03", ["2026-03-02"], 3),
    ],
)
def test_a_streak_lasts_until_a_day_can_no_longer_be_finished(today, still_open, streak):
    lengths = streaks(["2026-02-25", "2026-03-01", "2026-02-27", "2026-02-28"])
    assert live_streak(lengths, today, still_open) == streak


def test_the_line_to_share():
    won = Result(won=True, turns=17, total=10_450, used_hints=False)
    line = "Ten Thousand 2026-03-01 · Won in 17 turns · 10,450 points · no hints"
    assert line_to_share("2026-03-01", won, 1) == line
    assert line_to_share("2026-03-01", won, 3) == f"{line} · 3 days in a row"
