"""Fill a data folder with a million made-up guests and finished games, the last of them today."""

import asyncio
from pathlib import Path

import asyncpg

from figures import many_games
from tenthousand.game.days import opens_ms
from tenthousand.runtime.clock import system_clock
from tenthousand.runtime.settings import Settings
from tenthousand.store.migrate import migrate_schema
from tenthousand_cli.stack.folder import claim_folder
from tenthousand_cli.stack.servers import private_servers

TOTAL = 1_000_000
BANNED = 10_000

# A game that runs without a log would be listed as stuck. The rankings' days stay as they are.
_FINISH_AND_MOVE = """
UPDATE games SET opened_ms = opened_ms + $1, finished_ms = opened_ms + $1 + 300000,
    phase = CASE phase WHEN 'playing' THEN 'ended' ELSE phase END
"""
_ADD_GUESTS = f"""
WITH seated AS (SELECT unnest(guests) AS id, min(opened_ms) AS since_ms FROM games GROUP BY 1)
INSERT INTO guests (id, name, token_hash, created_ms)
SELECT id, 'Zoë ' || left(id, 7), decode(md5(id), 'hex'), since_ms FROM (
    TABLE seated
    UNION ALL
    SELECT left(md5('visitor' || n), 24), $1 - n * CAST(10000 AS bigint)
    FROM generate_series(1, {TOTAL} - (SELECT count(*) FROM seated)) AS n
) AS everyone
"""
# No trigger depends on `started_ms`, which the migration takes from the logs.
_START_AND_BAN = f"""
ALTER TABLE games DISABLE TRIGGER USER;
UPDATE games SET started_ms = opened_ms;
ALTER TABLE games ENABLE TRIGGER USER;
INSERT INTO days VALUES ('{many_games.TODAY}', sha256('made up'), 2);
INSERT INTO bans SELECT guests[1], opened_ms, 'Spam' FROM games
WHERE day = '{many_games.TODAY}' AND won ORDER BY turns, total DESC LIMIT {BANNED}
"""


def fill(path: Path) -> None:
    with claim_folder(path) as folder, private_servers(folder) as servers:
        asyncio.run(_fill(servers.settings()))


async def _fill(settings: Settings) -> None:
    """The first release's schema has no triggers on `games`, so it is much quicker to fill."""
    await migrate_schema(settings, "0004")
    await many_games.fill(settings.database_dsn(), TOTAL)
    sql = await asyncpg.connect(settings.database_dsn())
    last_ms = system_clock() - 600_000
    await sql.execute(_FINISH_AND_MOVE, last_ms - opens_ms(many_games.TOMORROW))
    await sql.execute(_ADD_GUESTS, last_ms)
    await migrate_schema(settings)
    for statement in (_START_AND_BAN, "VACUUM ANALYZE", "CHECKPOINT"):
        await sql.execute(statement)
    await sql.close()
