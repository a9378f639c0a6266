"""Who may call a route. A handler's `security` both documents that and enforces it."""

from typing import Any

from litestar.connection import ASGIConnection
from litestar.handlers import BaseRouteHandler, HTTPRouteHandler
from litestar.openapi.spec import SecurityRequirement

from tenthousand.refusal import Refusal

Connection = ASGIConnection[Any, Any, Any, Any]

GUEST: list[SecurityRequirement] = [{"guest": []}]
AUDITOR: list[SecurityRequirement] = [{"auditor": []}, {"operator": []}]
OPTIONAL_TOKEN: list[SecurityRequirement] = [{}, {"guest": []}, {"operator": []}]


def bearer_token(connection: Connection) -> str | None:
    scheme, _, token = connection.headers.get("authorization", "").partition(" ")
    return token.strip() or None if scheme.lower() == "bearer" else None


async def authorize(connection: Connection, handler: BaseRouteHandler) -> None:
    """This is a guard and not a dependency, so that a 401 or a 403 comes before any 400."""
    if not isinstance(handler, HTTPRouteHandler):
        return  # a socket's token comes later, in its hello
    token, services = bearer_token(connection), connection.app.state
    if table := connection.path_params.get("table"):
        await services.access.check_table(table, token)
    if handler.security == GUEST:
        connection.scope["user"] = await services.guests.identify(_required(token, "a guest's"))
    elif handler.security == AUDITOR:
        _required(token, "an auditor's")  # GameSearch checks whose token it is


def _required(token: str | None, whose: str) -> str:
    if token is None:
        raise Refusal("unauthenticated", f"Send {whose} token as `Authorization: Bearer TOKEN`.")
    return token
