"""The OpenAPI document, made from the routes and the types that they decode.

Handlers read their own bodies and queries, to word their own refusals. So Litestar cannot see
those, and a route declares them with `opt=takes(…)`.
"""

from collections.abc import Iterator
from importlib.metadata import version
from typing import Any, NamedTuple

import msgspec
from litestar import Litestar, get
from litestar.handlers import HTTPRouteHandler
from litestar.routes import HTTPRoute

from tenthousand.refusal import Problem
from tenthousand_gateway.inputs import LARGEST_PAGE, HttpRequest
from tenthousand_gateway.problems import MEDIA_TYPE

PAGE = ("offset", "limit")

_TEXT = {"type": "string"}
_QUERY: dict[str, dict[str, Any]] = {
    "after": {"type": "integer", "minimum": 0},
    "offset": {"type": "integer", "minimum": 0},
    "limit": {"type": "integer", "minimum": 1, "maximum": LARGEST_PAGE},
    "status": {"enum": ["running", "past"]},
}


class _Takes(NamedTuple):
    body: Any = None
    optional: bool = False
    query: tuple[str, ...] = ()


def takes(
    body: Any = None, *, optional: bool = False, query: tuple[str, ...] = ()
) -> dict[str, Any]:
    return {"takes": _Takes(body, optional, query)}


@get("/openapi.json")
async def openapi_document(request: HttpRequest) -> dict[str, Any]:
    state = request.app.state
    if "openapi" not in state:
        state["openapi"] = describe(request.app)
    document: dict[str, Any] = state["openapi"]
    return document


def describe(app: Litestar) -> dict[str, Any]:
    operations = list(_operations(app))
    types = [Problem, *(taken.body for *_, taken in operations if taken.body)]
    found, components = msgspec.json.schema_components(
        types, ref_template="#/components/schemas/{name}"
    )
    schemas = dict(zip(types, found, strict=True))
    paths: dict[str, dict[str, Any]] = {}
    for route, method, handler, taken in operations:
        operation = _operation(route, handler, taken, schemas)
        paths.setdefault(route.path_format, {})[method.lower()] = operation
    return {
        "openapi": "3.1.0",
        "info": {"title": "Ten Thousand", "version": version("tenthousand")},
        "paths": paths,
        "security": [{"token": []}, {}],
        "components": {
            "schemas": components,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _operations(app: Litestar) -> Iterator[tuple[HTTPRoute, str, HTTPRouteHandler, _Takes]]:
    for route in app.routes:
        if isinstance(route, HTTPRoute):
            for method, (handler, _) in route.route_handler_map.items():
                if method != "OPTIONS" and handler.resolve_include_in_schema():
                    yield route, method, handler, handler.opt.get("takes", _Takes())


def _operation(
    route: HTTPRoute, handler: HTTPRouteHandler, taken: _Takes, schemas: dict[Any, Any]
) -> dict[str, Any]:
    operation: dict[str, Any] = {
        "operationId": handler.handler_name,
        "parameters": [
            *(
                {"name": name, "in": "path", "required": True, "schema": _TEXT}
                for name in route.path_parameters
            ),
            *(
                {"name": name, "in": "query", "schema": _QUERY.get(name, _TEXT)}
                for name in taken.query
            ),
        ],
        "responses": {
            str(handler.status_code): {"description": "Accepted"},
            "default": {
                "description": "Refused",
                "content": {MEDIA_TYPE: {"schema": schemas[Problem]}},
            },
        },
    }
    if taken.body:
        content = {"application/json": {"schema": schemas[taken.body]}}
        operation["requestBody"] = {"required": not taken.optional, "content": content}
    return operation
