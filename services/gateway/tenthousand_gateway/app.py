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

from tenthousand_gateway import (
    audit_routes,
    daily_routes,
    event_stream,
    expert_routes,
    guest_routes,
    health_routes,
    invitation_routes,
    spec_routes,
    table_routes,
    ticket_routes,
    web_routes,
)
from tenthousand_gateway.admission import admitting
from tenthousand_gateway.backend import Backend
from tenthousand_gateway.inputs import HttpRequest, optional_token
from tenthousand_gateway.problems import LARGEST_BODY, problem_response
from tenthousand_gateway.table_socket import table_socket


def create_app(backend: Backend, cors_origins: Sequence[str]) -> Litestar:
    def not_found(request: HttpRequest, error: Exception) -> Response[bytes]:
        page = web_routes.page_for_a_wrong_address(request, backend.web)
        return page or problem_response(request, error)

    async def check_the_seal(connection: ASGIConnection[Any, Any, Any, Any], _: object) -> None:
        """For every route that names a table. A socket's token comes later, in its hello."""
        table = connection.path_params.get("table")
        if table is not None and connection.scope["type"] == ScopeType.HTTP:
            await backend.seal.check(table, optional_token(connection))

    return Litestar(
        route_handlers=[
            guest_routes.create_guest,
            guest_routes.who_am_i,
            guest_routes.rename_guest,
            guest_routes.erase_guest,
            guest_routes.my_tables,
            table_routes.presets,
            table_routes.open_table,
            table_routes.view_table,
            table_routes.find_table,
            table_routes.send_command,
            table_routes.read_log,
            expert_routes.hint,
            expert_routes.review,
            expert_routes.advice,
            ticket_routes.take_ticket,
            ticket_routes.look_at_ticket,
            ticket_routes.cancel_ticket,
            daily_routes.today,
            daily_routes.any_day,
            daily_routes.open_daily,
            daily_routes.open_practice,
            daily_routes.ranking,
            daily_routes.history,
            audit_routes.find_games,
            event_stream.stream_events,
            table_socket,
            invitation_routes.address,
            invitation_routes.qr_code,
            web_routes.page,
            web_routes.web_file,
            web_routes.client_module,
            web_routes.client_types,
            health_routes.alive,
            health_routes.ready,
            spec_routes.openapi_document,
            spec_routes.asyncapi_document,
        ],
        dependencies={"backend": Provide(lambda: backend, sync_to_thread=False)},
        middleware=[partial(admitting, requests=backend.requests)],
        cors_config=_cors(cors_origins) if cors_origins else None,
        guards=[check_the_seal],
        exception_handlers={Exception: problem_response, NotFoundException: not_found},
        response_headers=[
            ResponseHeader(name="Cache-Control", value="no-store"),
            ResponseHeader(name="X-Content-Type-Options", value="nosniff"),
        ],
        request_max_body_size=LARGEST_BODY,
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
