"""Get a bot's requests from a gateway's socket, through any number of outages."""

import asyncio
import json
from contextlib import suppress
from functools import partial
from http import HTTPStatus

import msgspec
from msgspec import Raw, Struct
from websockets.exceptions import InvalidProxy, InvalidStatus, InvalidURI

from tenthousand.bus.bot_frames import BotHello
from tenthousand.client.address import Address
from tenthousand.client.backoff import Backoff
from tenthousand.client.sending import pause_s
from tenthousand.client.websocket import CONNECTION_LOST, SILENCE_S, Socket, open_socket
from tenthousand.refusal import PASSING, Problem, Refusal
from tenthousand.runtime.fault import Fault
from tenthousand_cli.kit.function import BotFunction
from tenthousand_cli.kit.player import Player, report_fallback, warn
from tenthousand_cli.output import printable


class _Frame(Struct):
    type: str
    id: str = ""
    bot: str = ""
    table: Raw = Raw(b"null")
    command: str | None = None


async def play_over_socket(
    function: BotFunction, address: Address, token: str, name: str | None
) -> None:
    """If `name` is given, the token must be that bot's."""
    await _Connection(Player(function), address, token, name).run()


class _Connection:
    def __init__(self, player: Player, address: Address, token: str, name: str | None) -> None:
        self._player = player
        self._address = address
        self._token = token
        self._name = name
        self._backoff = Backoff()
        self._has_connected = False
        self._failures = 0  # since the last hello that was accepted

    async def run(self) -> None:
        while True:
            try:
                await self._connect_once()
            except (*CONNECTION_LOST, ImportError, ValueError, Refusal) as error:
                self._raise_if_final(error)
                if not self._failures:
                    self._backoff.reset()
                    cause = str(error).rstrip(".") or "it does not answer"
                    warn(f"No connection to {self._address.url}: {cause}. Trying again.")
                self._failures += 1
                if isinstance(error, Refusal):
                    await asyncio.sleep(pause_s(error.problem.retry_after_ms))
            await asyncio.sleep(self._backoff.next_s())

    def _raise_if_final(self, error: Exception) -> None:
        url = self._address.url
        if isinstance(error, Refusal) and error.code not in PASSING:
            raise Fault(f"{url} refuses this bot. {printable(str(error))}") from None
        if isinstance(error, InvalidProxy | ImportError):
            raise Fault("Cannot use the proxy that is set. Add the gateway to NO_PROXY.") from None
        # A proxy can answer anything during an outage, so only a first attempt shows a wrong URL.
        if not self._has_connected and _shows_a_wrong_url(error):
            raise Fault(
                f"Cannot open the bots' socket at {url}: {printable(str(error))}."
            ) from None

    async def _connect_once(self) -> None:
        url, hello = f"{self._address.url}/v1/bots/socket", BotHello("hello", self._token)
        async with open_socket(url, hello, direct=self._address.is_local) as socket:
            while True:
                async with asyncio.timeout(SILENCE_S):
                    self._take(await socket.recv(), socket)

    def _take(self, raw: bytes, socket: Socket) -> None:
        frame = msgspec.json.decode(raw, type=_Frame)
        if frame.type == "request":
            request = msgspec.json.encode({"table": frame.table})
            self._player.ask(request, partial(_answer, socket, frame.id))
        elif frame.type == "fallback":
            report_fallback(raw)
        elif frame.type == "heartbeat":
            self._on_accepted(frame.bot)
        # A refusal with an id is about a late answer, which a `fallback` frame also reports.
        elif frame.type == "refused" and frame.command is None:
            problem = msgspec.json.decode(raw, type=Problem)
            is_accepted = self._has_connected and not self._failures
            if problem.code == "unauthenticated" or not is_accepted:
                raise Refusal.of(problem)
            warn(f"The gateway could not read a move. {problem.detail}")

    def _on_accepted(self, name: str) -> None:
        if self._name not in (None, name):
            raise Fault(f"This token is for the bot {printable(name)}, and not {self._name}.")
        if not self._has_connected:
            self._player.say_ready(printable(name), self._address.url)
        elif self._failures:
            warn("Connected again.")
        self._has_connected, self._failures = True, 0


def _shows_a_wrong_url(error: Exception) -> bool:
    if isinstance(error, InvalidStatus):
        status = error.response.status_code
        return status < HTTPStatus.INTERNAL_SERVER_ERROR and status != HTTPStatus.TOO_MANY_REQUESTS
    return isinstance(error, InvalidURI | ValueError)


async def _answer(socket: Socket, request_id: str, reply: bytes) -> None:
    # JSON has no NaN, and the gateway could not read the id of an answer that held one.
    move = json.loads(reply or b"{}", parse_constant=str)
    with suppress(*CONNECTION_LOST):  # the table asks again
        await socket.send(json.dumps(move | {"id": request_id}).encode())
