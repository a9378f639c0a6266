"""Serve the browser game, and its client for other pages."""

import re
from typing import Any

from litestar import HttpMethod, Request, Response, Router, route
from litestar.params import FromPath

from tenthousand.refusal import Refusal
from tenthousand_gateway.limits.admission import NEVER_SHED
from tenthousand_gateway.routes.dependencies import Given
from tenthousand_gateway.web_files import WebFile, WebFiles

# The paths of the game's own router. Each gets the same page, which holds no game data.
PAGES = [
    *("/", "/bots", "/find", "/today", "/rules", "/transfer"),
    *("/join/{name:str}", "/table/{name:str}", "/replay/{name:str}"),
]
_CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'"
)
_GET_OR_HEAD = [HttpMethod.GET, HttpMethod.HEAD]
_ACCEPTS_GZIP = re.compile(r"\bgzip\b(?!\s*;\s*q=0(\.0*)?\s*(,|$))", re.IGNORECASE)


@route(PAGES, http_method=_GET_OR_HEAD)
async def page(request: Request[Any, Any, Any], web: Given[WebFiles]) -> Response[bytes]:
    return _response(request, web.page, "no-cache")


@route("/web/{version:str}/{name:path}", http_method=_GET_OR_HEAD)
async def web_file(
    request: Request[Any, Any, Any],
    version: FromPath[str],
    name: FromPath[str],
    web: Given[WebFiles],
) -> Response[bytes]:
    file = web.files.get(name.removeprefix("/"))
    if file is None:
        raise Refusal("not_found", "There is nothing at this address.")
    # During an upgrade, the page may have come from a gateway with other files.
    cache_control = "max-age=31536000, immutable" if version == web.version else "no-store"
    return _response(request, file, cache_control)


@route("/web/client.js", http_method=_GET_OR_HEAD)
async def client_module(request: Request[Any, Any, Any], web: Given[WebFiles]) -> Response[bytes]:
    return _for_any_origin(request, web.files["api/client.js"])


@route("/web/client.d.ts", http_method=_GET_OR_HEAD)
async def client_types(request: Request[Any, Any, Any], web: Given[WebFiles]) -> Response[bytes]:
    return _for_any_origin(request, web.client_types)


def not_found_page(request: Request[Any, Any, Any], web: WebFiles) -> Response[bytes] | None:
    """The game's page for a browser at a wrong address. None for a program."""
    path, accepted = request.scope["path"], request.headers.get("accept", "")
    if "text/html" not in accepted or path.startswith(("/v1/", "/web/")):
        return None
    response = _response(request, web.page, "no-store")
    response.status_code = 404
    return response


def _for_any_origin(request: Request[Any, Any, Any], file: WebFile) -> Response[bytes]:
    """The client holds no secret, so a page on any origin may import it."""
    response = _response(request, file, "no-cache")
    response.headers["Access-Control-Allow-Origin"] = "*"
    return response


def _response(
    request: Request[Any, Any, Any], file: WebFile, cache_control: str
) -> Response[bytes]:
    headers = {
        "Cache-Control": cache_control,
        "Content-Security-Policy": _CONTENT_SECURITY_POLICY,
        "Referrer-Policy": "no-referrer",  # a URL can hold a table's id
        "Vary": "Accept-Encoding",
    }
    body = file.plain
    if _ACCEPTS_GZIP.search(request.headers.get("accept-encoding", "")):
        body, headers["Content-Encoding"] = file.gzipped, "gzip"
    return Response(body, media_type=file.media_type, headers=headers)


router = Router(
    "/",
    route_handlers=[page, web_file, client_module, client_types],
    opt=NEVER_SHED,
    include_in_schema=False,
)
