"""The public client's HTTP requests, each safe to send again."""

import asyncio
import secrets
from collections.abc import Mapping, Sequence
from typing import Any, Self, TypeVar
from urllib.parse import quote

import httpx
import msgspec

from tenthousand.client.address import read_address
from tenthousand.game.commands import Command
from tenthousand.game.view import View
from tenthousand.refusal import Problem, Refusal
from tenthousand.runtime.fault import Fault

T = TypeVar("T")

ATTEMPTS = 3
RETRY_S = 0.5
LONGEST_PAUSE_S = 10
_RETRY_STATUSES = (502, 503, 504)  # what a proxy answers when the gateway is down
# The read timeout is long because a review may wait in a queue.
TIMEOUT = httpx.Timeout(10, read=30)


class Identity(msgspec.Struct, frozen=True):
    id: str
    name: str
    token: str = ""
    banned: bool = False

    def __repr__(self) -> str:
        """Without the token, so that printing a guest gives nothing away."""
        return f"Identity(id={self.id!r}, name={self.name!r})"


class _Accepted(msgspec.Struct):
    table: View


def with_id(command: Command) -> Command:
    """An id makes a command safe to send again."""
    return msgspec.structs.replace(command, id=command.id or secrets.token_hex(8))


def pause_s(retry_after_ms: int | None) -> float:
    """The pause before a retry. It is never 0, since an overloaded gateway refuses at once."""
    return min(max((retry_after_ms or 0) / 1000, RETRY_S), LONGEST_PAUSE_S)


def opening(bot_pace_ms: int | None) -> dict[str, object]:
    pace = {} if bot_pace_ms is None else {"bot_pace_ms": bot_pace_ms}
    return {"id": secrets.token_hex(8), **pace}


def table_path(table: str) -> str:
    return f"/v1/tables/{quote(table, safe='')}"


def _is_outage(response: httpx.Response) -> bool:
    """Maintenance may last for hours, so it is not waited out."""
    if response.status_code not in _RETRY_STATUSES:
        return False
    try:
        return msgspec.json.decode(response.content, type=Problem).code != "maintenance"
    except msgspec.DecodeError:  # a proxy answered, with a page of its own
        return True


class Client:
    """Requests to one gateway, as one guest. Use it with `async with`.

    A request is tried three times. Then it raises `Refusal` if the gateway said no, and `Fault` if
    no gateway answered.
    """

    def __init__(self, url: str) -> None:
        self.url, self.is_local = read_address(url)
        self.guest: Identity | None = None
        try:
            self._http = httpx.AsyncClient(timeout=TIMEOUT, trust_env=not self.is_local)
        except (ImportError, ValueError):
            raise Fault("Cannot use the proxy that is set. Add the gateway to NO_PROXY.") from None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._http.aclose()

    async def become_guest(self, name: str) -> Identity:
        """Make a guest, and act as them from now on."""
        self.guest = await self._call("POST", "/v1/guests", Identity, {"name": name})
        return self.guest

    async def return_as(self, token: str) -> Identity:
        """Act as the guest who was given this token."""
        known = await self._call("GET", "/v1/guests/me", Identity, token=token)
        self.guest = msgspec.structs.replace(known, token=token)
        return self.guest

    async def open_table(
        self,
        preset: str,
        *,
        rules: Mapping[str, object] | None = None,
        bots: Sequence[str] = (),
        bot_pace_ms: int | None = None,
    ) -> View:
        """A table in its lobby, with the guest as host. `rules` is what is not the preset's."""
        body = {"preset": preset, "rules": dict(rules or {}), "bots": bots, **opening(bot_pace_ms)}
        return await self._call("POST", "/v1/tables", View, body)

    async def table(self, table: str) -> View:
        return await self._call("GET", table_path(table), View)

    async def table_with_code(self, code: str) -> View:
        return await self._call("GET", f"/v1/codes/{quote(code, safe='')}", View)

    async def send(self, table: str, command: Command) -> View:
        """Gives the view after the command. Every try has the same id, so it counts once."""
        path = f"{table_path(table)}/commands"
        return (await self._call("POST", path, _Accepted, with_id(command))).table

    async def export(self, table: str) -> bytes:
        """The table's log, as JSON Lines."""
        return (await self._accepted("GET", f"{table_path(table)}/events")).content

    async def ask(self, method: str, path: str, body: object = None) -> Any:
        """Any other route, such as `ask("GET", "/v1/presets")`. Gives its JSON, or its text."""
        if not path.startswith("/"):  # anything else could change the host that gets the token
            raise Refusal("invalid", f"A path is like /v1/presets, and {path!r} is not.")
        response = await self._accepted(method, path, body)
        is_json = response.headers.get("content-type", "").partition(";")[0] == "application/json"
        return self._decode(response, object) if is_json and response.content else response.text

    async def _call(
        self, method: str, path: str, answer: type[T], body: object = None, *, token: str = ""
    ) -> T:
        return self._decode(await self._accepted(method, path, body, token), answer)

    async def _accepted(
        self, method: str, path: str, body: object = None, token: str = ""
    ) -> httpx.Response:
        headers = {"Content-Type": "application/json"}
        if token := token or (self.guest.token if self.guest else ""):
            headers["Authorization"] = f"Bearer {quote(token)}"
        content = None if body is None else msgspec.json.encode(body)
        response = await self._request(method, path, headers, content)
        if not response.is_success:
            raise Refusal.of(self._decode(response, Problem))
        return response

    def _decode(self, response: httpx.Response, answer: type[T]) -> T:
        try:
            return msgspec.json.decode(response.content, type=answer)
        except msgspec.DecodeError:
            status = response.status_code
            raise Fault(f"{self.url} did not answer as Ten Thousand does ({status}).") from None

    async def _request(
        self, method: str, path: str, headers: dict[str, str], content: bytes | None
    ) -> httpx.Response:
        response, asked_s = None, 0.0
        for attempt in range(ATTEMPTS):
            await asyncio.sleep(max(attempt * RETRY_S, asked_s))
            try:
                response = await self._http.request(
                    method, self.url + path, headers=headers, content=content
                )
            except httpx.InvalidURL as error:
                raise Fault(f"{self.url!r} is not an address: {error}") from None
            except httpx.TransportError:
                continue
            if response.status_code == httpx.codes.TOO_MANY_REQUESTS:
                asked_s = pause_s(self._decode(response, Problem).retry_after_ms)
            elif not _is_outage(response):
                break
        if response is None:
            raise Fault(f"Nothing answers at {self.url}. Start a server with `make run`.")
        return response
