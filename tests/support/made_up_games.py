"""Store games that the pure core played, at any times, with no service running."""

import itertools

from msgspec.structs import replace

from tenthousand.game.chain import canonical
from tenthousand.store import projections
from tenthousand.store.database import open_database

# Negative positions count as relayed, so these games can be packed.
_POSITIONS = itertools.count(1)


async def store_games(stack, **games):
    """Each keyword is a table's id. It replaces the one in the events, so their hashes fail."""
    async with open_database(stack.settings()) as database:
        for table, game in games.items():
            log = [replace(event, table=table) for event in game.log]
            rows = [
                (table, event.seq, event.type, canonical(event).decode(), -next(_POSITIONS))
                for event in log
            ]
            await stack.sql.executemany("INSERT INTO events VALUES ($1, $2, $3, $4, 0, $5)", rows)
            await stack.sql.execute("INSERT INTO seeds VALUES ($1, $2)", table, game.seed)
            await projections.rewrite(database, replace(game.state, id=table), ["games"])
