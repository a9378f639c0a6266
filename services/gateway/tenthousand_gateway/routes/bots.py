"""Which bots are online, and the socket for outside bots."""

from litestar import Router, get, websocket

from tenthousand.app.bot_list import BotList
from tenthousand.game.listings import Bots
from tenthousand_gateway.limits.wrong_tokens import WrongTokens
from tenthousand_gateway.live.bot_socket import serve_bot_socket
from tenthousand_gateway.live.services import Live
from tenthousand_gateway.live.websocket import Socket
from tenthousand_gateway.routes.dependencies import Given


@get("/bots", summary="List the bots, and which are online")
async def list_bots(bot_list: Given[BotList]) -> Bots:
    """The levels, then by name each outside bot that is online or has a token.

    A host can seat a bot that is not online, but Medium then makes its moves.
    """
    return await bot_list.read()


@websocket("/bots/socket")
async def bot_socket(socket: Socket, live: Given[Live], wrong_tokens: Given[WrongTokens]) -> None:
    await serve_bot_socket(socket, live, wrong_tokens)


router = Router("/v1", tags=["Tables"], route_handlers=[list_bots, bot_socket])
