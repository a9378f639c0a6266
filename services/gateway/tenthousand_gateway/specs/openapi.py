"""The OpenAPI document: every HTTP route, with what it takes, gives and refuses."""

from collections.abc import Iterator
from http import HTTPStatus
from importlib.metadata import version
from typing import Any, NamedTuple, get_args

import msgspec
from litestar import Litestar
from litestar.handlers import HTTPRouteHandler
from litestar.routes import HTTPRoute
from msgspec import Struct, to_builtins

from tenthousand.game.commands import Command, Roll
from tenthousand.game.events import Event
from tenthousand.refusal import PASSING, Code
from tenthousand_gateway.problems import MEDIA_TYPE, ProblemDocument, status_of
from tenthousand_gateway.routes.guests import GuestRequest
from tenthousand_gateway.routes.hints import AdviceRequest
from tenthousand_gateway.routes.tables import Accepted, TableRequest
from tenthousand_gateway.specs.examples import examples
from tenthousand_gateway.specs.operation import JSON, Operation, parameter
from tenthousand_gateway.specs.schemas import Json, Schemas, ref

_ABOUT = """\
A dice game, also called Farkle. A table is one game and one log of events.

Seats count from 0; `seq`, turns and rolls count from 1. The API only grows, so ignore fields and \
events that you do not know. `/asyncapi.json` describes the WebSocket and NATS.

A refusal changes nothing, except that after a 503 the outcome is unknown: send the same `id` \
again. A method that a path lacks gets a 405 with the code `invalid`. Where a body is a stream, \
`x-itemSchema` describes each line of JSON, or each `data`."""

_PATH = {
    "table": parameter(str, "A table's id. It is enough to watch one that is not sealed."),
    "code": parameter(str, "A join code. Case, spaces and dashes do not matter."),
    "day": parameter(str, "A date in UTC.", format="date"),
}
_TOKENS = {
    "guest": "The `token` from `POST /v1/guests`.",
    "auditor": "An auditor's token, which an operator issues.",
    "operator": "`TENK_OPERATOR_TOKEN`. It reads sealed tables.",
}
# By how a path starts. The first that fits counts.
_TAGS = {
    "/v1/guests": ("Guests", "A guest is a token and a display name."),
    "/v1/matchmaking": ("Find a game", "A queue that seats strangers together."),
    "/v1/daily": ("Today's game", "One game a day, on the same dice for everyone."),
    "/v1/audit": ("Auditing", "For auditors and operators."),
    "/v1/": ("Tables", "Opening, playing, following and judging games."),
    "/": ("Service", "The gateway itself."),
}


class _Route(NamedTuple):
    path: str
    method: str
    named: tuple[str, ...]  # the path's parameters
    handler: HTTPRouteHandler
    told: Operation

    @property
    def gives(self) -> tuple[Any, ...]:
        """The answer's type, or for a stream those of its items."""
        if self.told.gives is not None:
            return self.told.gives if isinstance(self.told.gives, tuple) else (self.told.gives,)
        returned = self.handler.parsed_fn_signature.return_type
        return (returned.annotation,) if returned.is_subclass_of(Struct) else ()


def describe(app: Litestar) -> Json:
    routes = list(_routes(app))
    schemas = Schemas(
        taken=[route.told.takes for route in routes if route.told.takes],
        given=[ProblemDocument, *(kind for route in routes for kind in route.gives)],
    )
    paths: dict[str, Json] = {}
    for route in routes:
        paths.setdefault(route.path, {})[route.method.lower()] = _operation(route, schemas)
    refusals = {_name(*each): _refusal(*each) for route in routes for each in _refusals(route)}
    return {
        "openapi": "3.1.0",
        "info": {"title": "Ten Thousand", "version": version("tenthousand"), "description": _ABOUT},
        "servers": [{"url": "/", "description": "The gateway that serves this document"}],
        "tags": [{"name": name, "description": about} for name, about in _TAGS.values()],
        "paths": paths,
        "components": {
            "schemas": _with_examples(schemas.used_by(paths | refusals)),
            "responses": dict(sorted(refusals.items())),
            "securitySchemes": {
                whose: {"type": "http", "scheme": "bearer", "description": about}
                for whose, about in _TOKENS.items()
            },
        },
    }


def _routes(app: Litestar) -> Iterator[_Route]:
    for route in app.routes:
        if isinstance(route, HTTPRoute):
            for method, (handler, _) in sorted(route.route_handler_map.items()):
                if method != "OPTIONS" and handler.resolve_include_in_schema():
                    named, told = tuple(route.path_parameters), handler.opt["operation"]
                    yield _Route(route.path_format, method, named, handler, told)


def _operation(route: _Route, schemas: Schemas) -> Json:
    told = route.told
    operation: Json = {
        "operationId": route.handler.handler_name,
        "tags": [next(tag for start, (tag, _) in _TAGS.items() if route.path.startswith(start))],
        "summary": told.summary,
        "description": told.description,
        "parameters": [
            *(_parameter(name, "path", _PATH[name]) for name in route.named),
            *(_parameter(name, "query", kind) for name, kind in told.query.items()),
            *(_parameter(name, "header", kind) for name, kind in told.headers.items()),
        ],
        "security": _security(route),
    }
    if not told.description:
        del operation["description"]
    if told.takes:
        content = {JSON: {"schema": schemas.of(told.takes)}}
        if told.takes == Command:
            content[JSON]["examples"] = {
                str(kind.__struct_config__.tag): {"value": to_builtins(examples().commands[kind])}
                for kind in get_args(Command)
            }
        operation["requestBody"] = {"required": not told.body_is_optional, "content": content}
    operation["responses"] = {str(route.handler.status_code): _answer(route, schemas)} | {
        str(status): {"$ref": f"#/components/responses/{_name(status, codes)}"}
        for status, codes in _refusals(route)
    }
    return operation


def _parameter(name: str, place: str, kind: Any) -> Json:
    schema = msgspec.json.schema(kind)
    about = {"name": name, "in": place, "description": schema.pop("description")}
    return about | {"required": place == "path", "schema": schema}


def _security(route: _Route) -> list[Json]:
    match route.told.caller:
        case "guest":
            return [{"guest": []}]
        case "auditor":
            return [{"auditor": []}, {"operator": []}]
        case "anyone" if "table" not in route.named:
            return []
        case _:
            return [{}, {"guest": []}, {"operator": []}]


def _answer(route: _Route, schemas: Schemas) -> Json:
    answer: Json = {"description": HTTPStatus(route.handler.status_code).phrase}
    given = [schemas.of(kind) for kind in route.gives]
    if route.told.media_type != JSON:
        content: Json = {"schema": {"type": "string"}}
        if given:
            content["x-itemSchema"] = given[0] if len(given) == 1 else {"oneOf": given}
        answer["content"] = {route.told.media_type: content}
    elif given:
        answer["content"] = {JSON: {"schema": given[0]}}
    return answer


def _refusals(route: _Route) -> list[tuple[int, tuple[str, ...]]]:
    """Each status, with its codes."""
    has_body = route.method in ("POST", "PATCH")
    follows = {
        "invalid": has_body or route.told.query or "day" in route.named,
        "unauthenticated": _security(route),
        "sealed": "table" in route.named,
        "not_found": route.named,
        "too_large": has_body,
        **dict.fromkeys(PASSING, True),  # any connection may be one too many
    }
    by_status: dict[int, tuple[str, ...]] = {408: ("invalid",)} if has_body else {}
    for code in get_args(Code):
        if follows.get(code) or code in route.told.refuses:
            by_status[status_of(code)] = (*by_status.get(status_of(code), ()), code)
    return sorted(by_status.items())


def _name(status: int, codes: tuple[str, ...]) -> str:
    return ".".join([str(status), *codes])


def _refusal(status: int, codes: tuple[str, ...]) -> Json:
    narrowed = {"status": {"const": status}, "code": {"enum": list(codes)}}
    content: Json = {"schema": {"allOf": [ref("ProblemDocument"), {"properties": narrowed}]}}
    response: Json = {"description": ", ".join(f"`{code}`" for code in codes)}
    if status == 408:
        response["description"] += ": the request arrived too slowly"
    else:
        content["examples"] = {
            code: {"value": to_builtins(ProblemDocument.of(examples().problems[code], status))}
            for code in codes
        }
    if codes[0] in PASSING:
        response["headers"] = _header("Retry-After", "Seconds to wait.", {"type": "integer"})
    if codes[0] == "unauthenticated":
        response["headers"] = _header("WWW-Authenticate", "The scheme.", {"const": "Bearer"})
    return response | {"content": {MEDIA_TYPE: content}}


def _header(name: str, description: str, schema: Json) -> Json:
    return {name: {"description": description, "required": True, "schema": schema}}


def _with_examples(components: dict[str, Json]) -> dict[str, Json]:
    events, view = examples().updates[Roll]
    shown: list[Struct] = [
        *(examples().events[kind.__struct_config__.tag] for kind in get_args(Event)),
        view,
        Accepted(events, view),
        GuestRequest("Ana"),
        TableRequest("classic", "first-table", {"target": 5_000}, ("easy", "expert")),
        AdviceRequest("classic", (7_700, 6_950), 600, (1, 3, 3, 4, 5)),
    ]
    for example in shown:
        components[type(example).__name__]["examples"] = [to_builtins(example)]
    return components
