"""Send a guest's command to its table's owner, whether it came by HTTP or on a socket."""

from tenthousand.bus.messages import GuestCommand, Update
from tenthousand.game.commands import Rematch, parse_command
from tenthousand.refusal import Refusal
from tenthousand.runtime.logs import debugging, log
from tenthousand_gateway.live.services import Live


async def send_to_owner(command: GuestCommand, address: str, live: Live) -> Update:
    try:
        if _is_rematch(command.body):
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
    """A rematch opens a table, so it counts against the rate limit for new tables."""
    with live.rate_limits.tables.spending(address):
        update = await live.owners.ask(command)
    # A repeat may be this gateway's own retry of the command that opened the table.
    made_events = update.events or (update.repeats and update.repeats[0] <= update.repeats[1])
    if not made_events:  # somebody else had opened the table
        live.rate_limits.tables.refund(address)
    return update


def _is_rematch(body: bytes) -> bool:
    # Parsing is needed only if the word is there, or if a JSON escape could be hiding it.
    if b"rematch" not in body and b"\\" not in body:
        return False
    try:
        return isinstance(parse_command(body), Rematch)
    except Refusal:
        return False  # the owner refuses it, unless its id shows it to be a repeat
