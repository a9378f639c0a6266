"""Look behind the API, at what Postgres holds."""

import json

from tenthousand.game.events import decode_event
from tenthousand.game.evolve import fold


async def stored_state(stack, table):
    lines = await stack.sql.fetch("SELECT body FROM events WHERE table_id = $1 ORDER BY seq", table)
    return fold(decode_event(body) for (body,) in lines)


async def stored_summary(stack, table):
    query = "SELECT to_jsonb(games) - 'unranked' FROM games WHERE table_id = $1"
    return json.loads(await stack.sql.fetchval(query, table))
