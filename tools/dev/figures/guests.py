"""Time an operator's search of a million guests, a ban, and a ranking with many of them banned."""

import asyncio
import hashlib
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median

from pydantic import SecretStr
from sqlalchemy import text

from figures import many_games
from tenthousand.runtime.settings import Settings
from tenthousand.store import bans, guest_search, rankings
from tenthousand.store.actions import Action
from tenthousand.store.database import Database, open_database
from tenthousand.store.migrate import migrate_schema
from tenthousand_cli.stack.folder import claim_folder
from tenthousand_cli.stack.servers import private_servers

TOTAL = 1_000_000  # of guests, and of games
BANNED = 10_000
ROUNDS = 21

_REGULAR = hashlib.md5(b"regular").hexdigest()[:24]

# The first tenth are the players of `many_games`.
_FILL = text(f"""
INSERT INTO guests (id, name, search_name, created_ms)
SELECT left(md5('player' || n), 24), 'Zoë ' || tag, 'zoë' || tag, n
FROM generate_series(1, {TOTAL}) AS n, left(md5('name' || n), 7) AS tag
""")
_BAN_THE_BEST = text(f"""
INSERT INTO bans SELECT guests[1], 1, 'Spam' FROM games
WHERE day = '{many_games.TODAY}' AND won ORDER BY turns, total DESC LIMIT {BANNED}
""")


def measure() -> str:
    with (
        tempfile.TemporaryDirectory() as path,
        claim_folder(Path(path)) as folder,
        private_servers(folder) as servers,
    ):
        return asyncio.run(_measure(servers.database_url))


async def _measure(url: str) -> str:
    settings = Settings(database_url=SecretStr(url))
    await migrate_schema(settings, "0004")
    await many_games.fill(url, TOTAL)
    await migrate_schema(settings)
    lines = [f"{TOTAL:,} guests and games, with the day's best {BANNED:,} banned; ms of {ROUNDS}"]
    async with open_database(settings, timeout_s=600) as database:
        for statement in (_FILL, _BAN_THE_BEST, text("VACUUM ANALYZE"), text("CHECKPOINT")):
            await database.run(statement)
        for name, work in _timed().items():
            times_ms = []
            for _ in range(ROUNDS):
                began_s = time.perf_counter()
                await work(database)
                times_ms.append(1000 * (time.perf_counter() - began_s))
            lines.append(f"{name:40} median {median(times_ms):7.1f}, least {min(times_ms):7.1f}")
    return "\n".join(lines)


def _timed() -> dict[str, many_games.Read]:
    search = partial(guest_search.find, banned=None, offset=0, limit=51)
    ranking = partial(rankings.read_page, day=many_games.TODAY, limit=50, guest=None)
    return {
        "guests: the newest": partial(search, part=""),
        "guests: a part that all names have": partial(search, part="ZOË"),
        "guests: a part that no name has": partial(search, part="nobody"),
        "guests: the banned": partial(search, part="", banned=True),
        "guests: the banned, by a part": partial(search, part="nobody", banned=True),
        "ranking: first page": partial(ranking, offset=0),
        "ranking: last page": partial(ranking, offset=TOTAL // 10 - BANNED - 50),
        "a ban and its lifting, with 30 days": _ban_and_lift,
        "a gateway's list of bans": bans.every_id,
    }


async def _ban_and_lift(database: Database) -> None:
    action = Action(1, "Olga", "ban", _REGULAR, "Spam")
    await bans.add(database, action)
    await bans.remove(database, action)
