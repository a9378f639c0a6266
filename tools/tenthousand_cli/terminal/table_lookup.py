"""Find a table from what somebody typed."""

from tenthousand.client.gateway import Gateway
from tenthousand.game.identifiers import TABLE_ID, read_code
from tenthousand.game.view import View
from tenthousand.refusal import Refusal
from tenthousand_cli.terminal.sign_in import authorize_daily_table


async def find_table(gateway: Gateway, typed: str) -> View:
    if code := read_code(typed):
        return await gateway.table_with_code(code)
    if TABLE_ID.fullmatch(typed):
        authorize_daily_table(gateway, typed)
        return await gateway.table(typed)
    raise Refusal("not_found", f"{typed!r} is not a join code, such as K7QXM4, or a table's id.")
