"""Send a guest's command to its table's owner, whether it came by HTTP or on a socket."""

import msgspec
from msgspec.structs import replace

from tenthousand.bus.messages import GuestCommand, Update
from tenthousand.game.commands import ClaimHost, Command, Rematch, parse_command
from tenthousand.game.view import View
from tenthousand.refusal import Refusal
from tenthousand.runtime.logs import debugging, log
from tenthousand_gateway.live.services import Live


async def send_to_owner(command: GuestCommand, address: str, live: Live) -> Update:
    live.bans.check(command.guest)
    parsed = _parse_if_special(command.body)
    if isinstance(parsed, ClaimHost):
        command = replace(command, absences=live.presence.absences(command.table))
    try:
        if isinstance(parsed, Rematch):
            update = await _send_rematch(command, address, live)
        else:
            update = await live.owners.ask(command)
    except Refusal as refusal:
        write = log.warning if refusal.code == "unavailable" else log.debug
        write("command_refused", table=command.table, command=command.id, code=refusal.code)
        raise
    if debugging():
        log.debug("command_accepted", table=command.table, command=command.id, seq=update.seq)
    return update


async def _send_rematch(command: GuestCommand, address: str, live: Live) -> Update:
    """A rematch opens a table, so maintenance and the rate limit for new tables apply."""
    if live.notices.current.closed:
        view = msgspec.json.decode((await live.tables.current(command.table)).view, type=View)
        if view.phase == "ended" and view.rematch is None:
            live.notices.check_open()
    with live.rate_limits.tables.spending(address):
        update = await live.owners.ask(command)
    # A repeat may be this gateway's own retry of the command that opened the table.
    made_events = update.events or (update.repeats and update.repeats[0] <= update.repeats[1])
    if not made_events:  # somebody else had opened the table
        live.rate_limits.tables.refund(address)
    return update


def _parse_if_special(body: bytes) -> Command | None:
    """Only `rematch` and `claim_host` concern the gateway, and a JSON escape could hide either."""
    if b"rematch" not in body and b"claim_host" not in body and b"\\" not in body:
        return None
    try:
        return parse_command(body)
    except Refusal:
        return None  # the owner refuses it, unless its id shows it to be a repeat
