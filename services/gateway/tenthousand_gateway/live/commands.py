"""Send a guest's command to its table's owner, whether it came by HTTP or on a socket."""

import re
import time

import msgspec
from msgspec.structs import replace

from tenthousand.bus.messages import GuestCommand, Update
from tenthousand.bus.owners import AttemptTimes
from tenthousand.game.commands import AddBot, ClaimHost, Command, Rematch, parse_command
from tenthousand.game.view import View
from tenthousand.refusal import Refusal
from tenthousand.runtime.logs import debugging, log
from tenthousand_gateway.live.command_times import Timeline
from tenthousand_gateway.live.services import Live

# Only these commands concern the gateway, and a JSON escape could hide any of them.
_MAY_BE_SPECIAL = re.compile(rb"rematch|claim_host|add_bot|\\")


async def send_to_owner(
    command: GuestCommand, address: str, live: Live, admitted_s: float | None = None
) -> Update:
    """An HTTP request was admitted earlier, before its token was looked up."""
    live.bans.check(command.guest)
    timeline, outcome = Timeline(admitted_s, time.monotonic(), []), "cancelled"
    parsed = _parse_if_special(command.body)
    if isinstance(parsed, ClaimHost):
        command = replace(command, absences=live.presence.absences(command.table))
    if isinstance(parsed, AddBot):
        await live.forbidden_words.check_bots([parsed.bot])
    try:
        if isinstance(parsed, Rematch):
            update = await _send_rematch(command, address, live, timeline.attempts)
        else:
            update = await live.owners.ask(command, timeline.attempts)
        outcome = "ok"
    except Refusal as refusal:
        outcome = refusal.code
        log.debug("command_refused", table=command.table, command=command.id, code=refusal.code)
        raise
    finally:
        live.command_times.record(command, outcome, timeline)
    if debugging():
        log.debug("command_accepted", table=command.table, command=command.id, seq=update.seq)
    return update


async def _send_rematch(
    command: GuestCommand, address: str, live: Live, trace: list[AttemptTimes]
) -> Update:
    """A rematch opens a table, so maintenance and the rate limit for new tables apply."""
    if live.notices.current.closed:
        view = msgspec.json.decode((await live.tables.current(command.table)).view, type=View)
        if view.phase == "ended" and view.rematch is None:
            live.notices.check_open()
    with live.rate_limits.tables.spending(address):
        update = await live.owners.ask(command, trace)
    # A repeat may be this gateway's own retry of the command that opened the table.
    made_events = update.events or (update.repeats and update.repeats[0] <= update.repeats[1])
    if not made_events:  # somebody else had opened the table
        live.rate_limits.tables.refund(address)
    return update


def _parse_if_special(body: bytes) -> Command | None:
    if not _MAY_BE_SPECIAL.search(body):
        return None
    try:
        return parse_command(body)
    except Refusal:
        return None  # the owner refuses it, unless its id shows it to be a repeat
