"""The API's own documents. Each is made when it is first asked for."""

from collections.abc import Callable
from typing import Any

import msgspec
from litestar import Response, get

from tenthousand_gateway.answers import json_response
from tenthousand_gateway.inputs import HttpRequest
from tenthousand_gateway.specs import asyncapi, openapi
from tenthousand_gateway.specs.operation import Operation
from tenthousand_gateway.specs.schemas import Json


@get("/openapi.json", opt=Operation("Describe the HTTP routes", gives=dict[str, Any]).opt)
async def openapi_document(request: HttpRequest) -> Response[bytes]:
    return _made_once(request, "openapi", lambda: openapi.describe(request.app))


@get("/asyncapi.json", opt=Operation("Describe the streams and NATS", gives=dict[str, Any]).opt)
async def asyncapi_document(request: HttpRequest) -> Response[bytes]:
    return _made_once(request, "asyncapi", asyncapi.describe)


def _made_once(request: HttpRequest, name: str, describe: Callable[[], Json]) -> Response[bytes]:
    state = request.app.state
    if name not in state:
        state[name] = msgspec.json.encode(describe())
    return json_response(state[name])
