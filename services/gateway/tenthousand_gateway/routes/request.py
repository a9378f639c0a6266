"""The request that every handler is given: its caller, its JSON body, and the services."""

from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

import msgspec
from litestar import Request, Response
from litestar.params import JSONBody, SkipValidation

from tenthousand.app.daily import Daily
from tenthousand.app.game_search import GameSearch
from tenthousand.app.guests import Guest, Guests
from tenthousand.app.health import Readiness
from tenthousand.app.hints import Hints
from tenthousand.app.matchmaking import Matchmaking
from tenthousand.app.tables import Tables
from tenthousand.refusal import parse
from tenthousand_gateway.limits.addresses import address_of
from tenthousand_gateway.live.services import Live
from tenthousand_gateway.web_files import WebFiles

T = TypeVar("T")

# The type of a handler's `data`. Litestar need not validate it, because `ApiRequest` has.
Body = JSONBody[SkipValidation[T]]

_decoder = cache(msgspec.json.Decoder)


@dataclass(frozen=True, slots=True)
class Services(Live):
    """What handlers use, besides what sockets and streams do. It is made when a gateway starts."""

    daily: Daily
    game_search: GameSearch
    guests: Guests
    hints: Hints
    matchmaking: Matchmaking
    public_url: str | None
    readiness: Readiness
    tables: Tables
    web: WebFiles


class ApiRequest(Request[Guest, str, Any]):
    """Where a route's `security` needs a token, `auth` is that token and `user` is its guest."""

    @property
    def services(self) -> Services:
        services: Services = self.app.state.services
        return services

    @property
    def address(self) -> str:
        return address_of(self)

    async def json(self) -> Any:
        """Litestar's own decoding would accept "5" for 5, and its refusals name no cause."""
        expected = self.route_handler.parsed_fn_signature.parameters["data"].annotation
        return parse(_decoder(expected), await self.body())


def json_response(encoded: bytes) -> Response[Any]:
    """The handler's return type, such as `Response[View]`, says what the bytes hold."""
    return Response(encoded, media_type="application/json")
