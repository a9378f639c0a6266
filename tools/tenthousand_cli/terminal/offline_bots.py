"""Warn of seated bots that are not online, until play begins."""

from contextlib import suppress

from tenthousand.bus.bots import ANSWER_MS
from tenthousand.client import Client
from tenthousand.game.listings import Bots
from tenthousand.game.view import View
from tenthousand.refusal import Refusal
from tenthousand.runtime.fault import Fault
from tenthousand.strategy.levels import LEVELS
from tenthousand_cli.output import printable
from tenthousand_cli.terminal.seat import PlayerSeat

POLL_S = 2


async def look_for_bots(gateway: Client, seat: PlayerSeat) -> None:
    """Call this every `POLL_S`."""
    if seat.table.phase in ("lobby", "briefing") and any(each.bot for each in seat.table.seats):
        with suppress(Refusal, Fault):  # an outage, or a gateway from before this route
            seat.bots = await gateway.bots()


def offline_warning(table: View, known: Bots | None) -> str:
    if known is None:
        return ""
    online = {bot.name for bot in known.bots if bot.online}
    names = sorted({seat.bot for seat in table.seats if seat.bot} - online)
    if not names:
        return ""
    state = "May be offline" if known.partial and not set(names) <= set(LEVELS) else "Not online"
    effect = f"Medium moves for an offline bot, {ANSWER_MS // 1000} s late each time."
    return printable(f"{state}: {', '.join(names)}. {effect}")
