"""The routes, as one ASGI application."""

from collections.abc import Callable, Sequence
from functools import cache, partial

import msgspec
from litestar import Litestar, Response, Router, get
from litestar.config.cors import CORSConfig
from litestar.datastructures import ResponseHeader, State
from litestar.exceptions import NotFoundException

from tenthousand_gateway.limits.admission import admission_middleware
from tenthousand_gateway.problems import MAX_BODY_BYTES, problem_response
from tenthousand_gateway.routes import (
    audit,
    daily,
    events,
    guests,
    health,
    hints,
    invitations,
    matchmaking,
    tables,
    web,
)
from tenthousand_gateway.routes.parameters import PAGING, prefer_first_values
from tenthousand_gateway.routes.request import ApiRequest, Services, json_response
from tenthousand_gateway.routes.security import authorize
from tenthousand_gateway.specs import asyncapi, openapi
from tenthousand_gateway.specs.schemas import Json


@get("/openapi.json", summary="Describe the HTTP routes")
async def openapi_document() -> Response[Json]:
    return json_response(_encoded(describe_routes))


@get("/asyncapi.json", summary="Describe the streams and NATS")
async def asyncapi_document() -> Response[Json]:
    return json_response(_encoded(asyncapi.describe))


ROUTERS = [
    guests.router,
    tables.router,
    events.router,
    invitations.router,
    hints.router,
    matchmaking.router,
    daily.router,
    audit.router,
    health.router,
    Router("/", tags=["Service"], route_handlers=[openapi_document, asyncapi_document]),
    web.router,
]


def create_app(services: Services, cors_origins: Sequence[str]) -> Litestar:
    return Litestar(
        route_handlers=ROUTERS,
        dependencies=PAGING,
        state=State({"services": services}),
        guards=[authorize, prefer_first_values],
        middleware=[partial(admission_middleware, requests=services.requests)],
        cors_config=_cors(cors_origins) if cors_origins else None,
        exception_handlers={Exception: problem_response, NotFoundException: web.not_found},
        response_headers=[
            ResponseHeader(name="Cache-Control", value="no-store"),
            ResponseHeader(name="X-Content-Type-Options", value="nosniff"),
        ],
        request_class=ApiRequest,
        request_max_body_size=MAX_BODY_BYTES,
        logging_config=None,
        openapi_config=None,  # it would add Litestar's own pages, under /schema
    )


def describe_routes() -> Json:
    return openapi.describe(ROUTERS)


@cache
def _encoded(describe: Callable[[], Json]) -> bytes:
    return msgspec.json.encode(describe())


def _cors(origins: Sequence[str]) -> CORSConfig:
    return CORSConfig(
        allow_origins=list(origins),
        allow_methods=["GET", "HEAD", "POST", "PATCH", "DELETE"],
        # Some browsers' EventSource sends Cache-Control.
        allow_headers=["Authorization", "Content-Type", "Last-Event-ID", "Cache-Control"],
        expose_headers=["Retry-After"],
    )
