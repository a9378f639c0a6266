"""The routes, as one ASGI application."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from litestar import Litestar, Response
from litestar.config.cors import CORSConfig
from litestar.connection import ASGIConnection
from litestar.datastructures import ResponseHeader
from litestar.di import Provide
from litestar.enums import ScopeType
from litestar.exceptions import NotFoundException

from tenthousand_gateway.backend import Backend
from tenthousand_gateway.inputs import HttpRequest, optional_token
from tenthousand_gateway.limits.admission import admission_middleware
from tenthousand_gateway.live import event_stream
from tenthousand_gateway.live.websocket import table_socket
from tenthousand_gateway.problems import MAX_BODY_BYTES, problem_response
from tenthousand_gateway.routes import (
    audit,
    daily,
    guests,
    health,
    hints,
    invitations,
    matchmaking,
    specs,
    tables,
    web,
)


def create_app(backend: Backend, cors_origins: Sequence[str]) -> Litestar:
    def not_found(request: HttpRequest, error: Exception) -> Response[bytes]:
        page = web.page_for_a_wrong_address(request, backend.web)
        return page or problem_response(request, error)

    async def check_the_seal(connection: ASGIConnection[Any, Any, Any, Any], _: object) -> None:
        """For every route that names a table. A socket's token comes later, in its hello."""
        table = connection.path_params.get("table")
        if table is not None and connection.scope["type"] == ScopeType.HTTP:
            await backend.seal.check(table, optional_token(connection))

    return Litestar(
        route_handlers=[
            guests.create_guest,
            guests.who_am_i,
            guests.rename_guest,
            guests.erase_guest,
            guests.my_tables,
            tables.presets,
            tables.open_table,
            tables.view_table,
            tables.find_table,
            tables.send_command,
            tables.read_log,
            hints.hint,
            hints.review,
            hints.advice,
            matchmaking.take_ticket,
            matchmaking.look_at_ticket,
            matchmaking.cancel_ticket,
            daily.today,
            daily.any_day,
            daily.open_daily,
            daily.open_practice,
            daily.ranking,
            daily.history,
            audit.find_games,
            event_stream.stream_events,
            table_socket,
            invitations.address,
            invitations.qr_code,
            web.page,
            web.web_file,
            web.client_module,
            web.client_types,
            health.alive,
            health.ready,
            specs.openapi_document,
            specs.asyncapi_document,
        ],
        dependencies={"backend": Provide(lambda: backend, sync_to_thread=False)},
        middleware=[partial(admission_middleware, requests=backend.requests)],
        cors_config=_cors(cors_origins) if cors_origins else None,
        guards=[check_the_seal],
        exception_handlers={Exception: problem_response, NotFoundException: not_found},
        response_headers=[
            ResponseHeader(name="Cache-Control", value="no-store"),
            ResponseHeader(name="X-Content-Type-Options", value="nosniff"),
        ],
        request_max_body_size=MAX_BODY_BYTES,
        logging_config=None,
        openapi_config=None,
    )


def _cors(origins: Sequence[str]) -> CORSConfig:
    return CORSConfig(
        allow_origins=list(origins),
        allow_methods=["GET", "HEAD", "POST", "PATCH", "DELETE"],
        # Some browsers' EventSource sends Cache-Control.
        allow_headers=["Authorization", "Content-Type", "Last-Event-ID", "Cache-Control"],
        expose_headers=["Retry-After"],
    )
