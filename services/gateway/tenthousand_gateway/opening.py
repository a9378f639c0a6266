"""What every route that opens a table does."""

import secrets
from contextlib import nullcontext
from typing import Annotated

from litestar import Response
from msgspec import Meta

from tenthousand.bus.messages import OpenBriefing, OpenLobby
from tenthousand.bus.owners import ask_owner
from tenthousand.game.identifiers import derived_id
from tenthousand_gateway.answers import json_response
from tenthousand_gateway.backend import Backend
from tenthousand_gateway.inputs import HttpRequest
from tenthousand_gateway.limits.addresses import address_of

Pace = Annotated[int, Meta(ge=0, le=5_000)]


async def open_counted(
    request: HttpRequest, backend: Backend, opening: OpenLobby | OpenBriefing
) -> Response[bytes]:
    """Asking again for a table that is there costs nothing, so its player always gets it."""
    is_new = not await backend.records.last_seq(opening.table)
    with backend.rate_limits.tables.spending(address_of(request)) if is_new else nullcontext():
        return json_response((await ask_owner(backend.nats, opening)).view)


def table_id_for(kind: str, token: str, request_id: str | None) -> str:
    """The same request always names the same table, and only the token's holder can tell which."""
    return derived_id(kind, token, request_id or secrets.token_hex(16))
