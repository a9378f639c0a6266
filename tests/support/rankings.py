"""Days of Today's game with a long ranking, which would take minutes to play."""

from tenthousand.game.days import opens_ms
from tenthousand.game.times import to_ms
from tests.support.games import SEED
from tests.support.players import Table, ok

YESTERDAY, TODAY = "2031-02-28", "2031-03-01"

_WINNERS = """
INSERT INTO games (
    table_id, mode, preset, day, phase, opened_ms, finished_ms, guests, seats,
    won, turns, total, used_hints
)
SELECT 'd' || replace($1, '-', '') || '-' || n, 'daily', 'solo', $1, 'ended', $2, $2,
    ARRAY['gone' || n], '[]', true, 1, 20000 - 50 * n, false
FROM generate_series(1, $3) AS n
"""


async def start_on_the_second_day(stack, *, winners, **settings):
    """On each day, this many former guests have won in one turn, with 19,950 points and down."""
    for day in (YESTERDAY, TODAY):
        await stack.sql.execute("INSERT INTO days VALUES ($1, $2, 0)", day, SEED)
        await stack.sql.execute(_WINNERS, day, opens_ms(day), winners)
    stack.skip((to_ms(f"{TODAY}T12:00:00Z") - stack.clock()) / 1000)
    await stack.start(**settings)
    return stack


async def finish_todays_game(guest):
    table = ok(await guest.post("/v1/daily/table", json={"bot_pace_ms": 0}))["id"]
    await guest.do(table, type="ready")
    await Table(guest.api, table, [guest], sealed=True).finish()
    return table
