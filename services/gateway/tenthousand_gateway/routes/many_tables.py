"""The socket for many tables."""

from litestar import Router, websocket

from tenthousand_gateway.live.many_tables import serve_many_tables
from tenthousand_gateway.live.services import Live
from tenthousand_gateway.live.websocket import Socket
from tenthousand_gateway.routes.dependencies import Given


@websocket("/socket")
async def many_tables_socket(socket: Socket, live: Given[Live]) -> None:
    await serve_many_tables(socket, live)


router = Router("/v1", route_handlers=[many_tables_socket])
