"""The API's OpenAPI and AsyncAPI documents, and a page that shows the first."""

from typing import Any

import msgspec
from litestar import HttpMethod, Request, Response, Router, get, route

from tenthousand_gateway.routes.bodies import json_response
from tenthousand_gateway.routes.dependencies import Given
from tenthousand_gateway.specs.viewer import viewer_page


@get("/openapi.json", summary="Describe the HTTP routes")
async def openapi_document(openapi_json: Given[bytes]) -> Response[dict[str, Any]]:
    return json_response(openapi_json)


@get("/asyncapi.json", summary="Describe the streams and NATS")
async def asyncapi_document(asyncapi_json: Given[bytes]) -> Response[dict[str, Any]]:
    return json_response(asyncapi_json)


@route("/docs", http_method=[HttpMethod.GET, HttpMethod.HEAD], include_in_schema=False)
async def docs(
    request: Request[Any, Any, Any], openapi_json: Given[bytes], base_path: Given[str]
) -> Response[str]:
    html, policy = viewer_page(request, msgspec.json.decode(openapi_json), base_path)
    headers = {"Content-Security-Policy": policy, "Referrer-Policy": "no-referrer"}
    return Response(html, media_type="text/html", headers=headers)


router = Router("/", tags=["Service"], route_handlers=[openapi_document, asyncapi_document, docs])
