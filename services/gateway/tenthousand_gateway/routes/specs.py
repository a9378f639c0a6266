"""The API's OpenAPI and AsyncAPI documents."""

from typing import Any

from litestar import Response, Router, get

from tenthousand_gateway.routes.bodies import json_response
from tenthousand_gateway.routes.dependencies import Given


@get("/openapi.json", summary="Describe the HTTP routes")
async def openapi_document(openapi_json: Given[bytes]) -> Response[dict[str, Any]]:
    return json_response(openapi_json)


@get("/asyncapi.json", summary="Describe the streams and NATS")
async def asyncapi_document(asyncapi_json: Given[bytes]) -> Response[dict[str, Any]]:
    return json_response(asyncapi_json)


router = Router("/", tags=["Service"], route_handlers=[openapi_document, asyncapi_document])
