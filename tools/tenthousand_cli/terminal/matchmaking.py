"""Find a game: hold a ticket until it has a table."""

import asyncio
import math
from contextlib import suppress

from rich.console import Console

from tenthousand.client import Client
from tenthousand.game.listings import Search
from tenthousand.game.times import to_ms
from tenthousand.refusal import PASSING, Refusal
from tenthousand.runtime.fault import Fault

POLL_S = 0.5
CANCEL_TIMEOUT_S = 5


async def find_a_game(console: Console, gateway: Client) -> str:
    """Wait for a table and return its id. Ctrl-C cancels the ticket."""
    try:
        with console.status("Looking for a game.") as status:
            while True:
                search = await _ask(gateway)
                if search is not None and search.table is not None:
                    return search.table
                status.update(f"{_progress(search)} Ctrl-C stops looking.")
                await asyncio.sleep(POLL_S)
    except asyncio.CancelledError:
        with suppress(Refusal, Fault, TimeoutError):
            async with asyncio.timeout(CANCEL_TIMEOUT_S):
                if (await gateway.cancel_ticket()).table is not None:
                    console.print("You had just been seated. To play: tenk play --find")
        raise


async def _ask(gateway: Client) -> Search | None:
    """Take or renew the ticket. Returns None during an outage, which the ticket survives."""
    try:
        return await gateway.take_ticket()
    except Refusal as refusal:
        if refusal.code not in PASSING:
            raise
    except Fault:
        pass
    return None


def _progress(search: Search | None) -> str:
    if search is None or search.starts_by is None or search.now is None:
        return "Reconnecting…"
    left_s = max(0, math.ceil((to_ms(search.starts_by) - to_ms(search.now)) / 1000))
    if not left_s:
        return "Checking who is still here. The game starts in a few seconds."
    if search.waiting == 1:
        return f"Looking for players. Bots will join you in {left_s} s."
    return f"{search.waiting} players are here. The game starts within {left_s} s."
