"""Take a guest's command to its table, whether it came by HTTP or on a socket."""

from tenthousand.bus.messages import GuestCommand, Update
from tenthousand.game.commands import Rematch, parse_command
from tenthousand.refusal import Refusal
from tenthousand.runtime.logs import debugging, log, log_about
from tenthousand_gateway.live.services import Live


async def pass_on(command: GuestCommand, address: str, live: Live) -> Update:
    log_about(table=command.table, command=command.id)
    try:
        update = await _ask(command, address, live)
    except Refusal as refusal:
        write = log.warning if refusal.code == "unavailable" else log.debug
        write("command_refused", code=refusal.code)
        raise
    if debugging():
        log.debug("command_accepted", seq=update.seq)
    return update


async def _ask(command: GuestCommand, address: str, live: Live) -> Update:
    if not _is_rematch(command.body):
        return await live.owners.ask(command)
    with live.rate_limits.tables.spending(address):
        update = await live.owners.ask(command)
    if not update.events:  # somebody else had opened it
        live.rate_limits.tables.refund(address)
    return update


def _is_rematch(body: bytes) -> bool:
    if b"rematch" not in body and b"\\" not in body:  # no escape can be hiding it
        return False
    try:
        return isinstance(parse_command(body), Rematch)
    except Refusal:
        return False  # the owner judges it, since a repeated id wins over any body
