"""What a two-seat game takes in Postgres, before and after it is packed."""

import asyncio
import secrets
import time

import asyncpg

from tenthousand import client as tenk
from tenthousand.app.retention import Retention
from tenthousand.runtime.clock import system_clock
from tenthousand.store.database import open_database
from tenthousand_cli.bench.stack import Stack, own_stack

GAMES = 200
AT_ONCE = 10

_SIZES = """
SELECT relname, pg_total_relation_size(oid) FROM pg_class
WHERE relkind = 'r' AND relnamespace = CAST('public' AS regnamespace)
"""
_PACKS = """
SELECT avg(last_seq), avg(length(body)), max(last_seq), max(length(body)), count(*) FROM packs
"""


def measure() -> str:
    with own_stack(None) as stack:
        return asyncio.run(_measure(stack))


async def _measure(stack: Stack) -> str:
    sql = await asyncpg.connect(stack.settings.database_dsn())
    empty = await _sizes(sql)
    await asyncio.gather(*(_play(stack.url, GAMES // AT_ONCE) for _ in range(AT_ONCE)))
    as_rows = await _sizes(sql)
    async with open_database(stack.settings) as database:
        began_s = time.perf_counter()
        while (await Retention(database, system_clock).pack(0)).not_relayed:
            pass
        packing_s = time.perf_counter() - began_s
    packed = await _sizes(sql)
    events, body, most_events, largest, count = (await sql.fetch(_PACKS))[0]
    await sql.close()
    lines = [f"{f'Bytes a game, of {count}':24}{'as rows':>10}{'packed':>10}"]
    for name in empty:
        before, after = ((sizes[name] - empty[name]) // count for sizes in (as_rows, packed))
        if before or after:
            lines.append(f"{name:24}{before:10,}{after:10,}")
    lines.append(f"A pack has {events:.0f} events in {body:,.0f} bytes.")
    lines.append(f"The most are {most_events} events, and {largest:,} bytes.")
    lines.append(f"Packed {count / packing_s:.0f} games a second.")
    return "\n".join(lines)


async def _sizes(sql: "asyncpg.Connection[asyncpg.Record]") -> dict[str, int]:
    """Each table with its indexes, and without the free space that later rows would take."""
    await sql.execute("VACUUM FULL")
    sizes = {row[0]: row[1] for row in await sql.fetch(_SIZES)}
    return sizes | {"all": sum(sizes.values())}


async def _play(url: str, games: int) -> None:
    """Two new guests play each game, with command ids as long as the browser's."""
    for _ in range(games):
        async with tenk.Client(url) as ana, tenk.Client(url) as bo:
            await ana.become_guest("Ana")
            await bo.become_guest("Bo")
            table = (await ana.open_table("classic")).id
            await bo.send(table, tenk.Join())
            await ana.send(table, tenk.Start())
            for player in (ana, bo):
                view = await player.send(table, tenk.Ready(entropy=secrets.token_hex(16)))
            while view.phase == "playing" and view.turn:
                view = await (ana, bo)[view.turn.seat].send(table, _move(view.turn))


def _move(turn: tenk.TurnView) -> tenk.Command:
    command_id = "-".join(str(secrets.randbits(32)) for _ in range(3))
    if not turn.dice:
        return tenk.Roll(turn.decision, id=command_id)
    keep = max(turn.keeps, key=lambda keep: keep.points)
    banks = keep.can_bank and turn.at_stake + keep.points >= 300
    return (tenk.Bank if banks else tenk.Roll)(turn.decision, keep.dice, id=command_id)
