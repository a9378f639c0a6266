"""Who may call a route. A handler's `security` both documents that and enforces it."""

from typing import Any

from litestar.connection import ASGIConnection
from litestar.handlers import BaseRouteHandler, HTTPRouteHandler
from litestar.openapi.spec import SecurityRequirement

from tenthousand.refusal import Refusal, banned
from tenthousand_gateway.limits.addresses import address_of

Connection = ASGIConnection[Any, Any, Any, Any]

GUEST: list[SecurityRequirement] = [{"guest": []}]
AUDITOR: list[SecurityRequirement] = [{"auditor": []}, {"operator": []}]
OPERATOR: list[SecurityRequirement] = [{"named_operator": []}]
OPTIONAL_TOKEN: list[SecurityRequirement] = [{}, {"guest": []}, {"operator": []}]


def bearer_token(connection: Connection) -> str | None:
    scheme, _, token = connection.headers.get("authorization", "").partition(" ")
    return token.strip() or None if scheme.lower() == "bearer" else None


async def authorize(connection: Connection, handler: BaseRouteHandler) -> None:
    """This is a guard and not a dependency, so that a 401 or a 403 comes before any 400."""
    if not isinstance(handler, HTTPRouteHandler):
        return  # a socket's token comes later, in its hello
    token, services = bearer_token(connection), connection.app.state
    security = handler.resolve_security()
    if security == OPERATOR:
        token = _required(token, "an operator's")
        with services.wrong_tokens.counting(address_of(connection), token):
            connection.scope["user"] = await services.access.named_operator(token)
        return
    if table := connection.path_params.get("table"):
        await services.access.check_table(table, token)
    if security == GUEST:
        connection.scope["user"] = await services.guests.identify(_required(token, "a guest's"))
        if connection.scope.get("method") != "GET" and connection.user.banned:
            raise banned()
    elif security == AUDITOR:
        token = _required(token, "an auditor's")
        with services.wrong_tokens.counting(address_of(connection), token):
            await services.access.check_search(token)


def _required(token: str | None, whose: str) -> str:
    if token is None:
        raise Refusal("unauthenticated", f"Send {whose} token as `Authorization: Bearer TOKEN`.")
    return token
