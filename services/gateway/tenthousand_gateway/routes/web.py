"""Serve the browser game, and its client for other pages."""

import re

from litestar import HttpMethod, Response, route
from litestar.params import FromPath

from tenthousand.refusal import Refusal
from tenthousand_gateway.backend import Given
from tenthousand_gateway.inputs import HttpRequest
from tenthousand_gateway.limits.admission import NEVER_SHED
from tenthousand_gateway.web_files import WebFile, WebFiles

# The addresses that the game's own router knows. They are one page, which shows nothing by itself.
PAGES = [
    *("/", "/bots", "/find", "/today", "/rules"),
    *("/join/{name:str}", "/table/{name:str}", "/replay/{name:str}"),
]
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'"
)
_READING = [HttpMethod.GET, HttpMethod.HEAD]
_TAKES_GZIP = re.compile(r"\bgzip\b(?!\s*;\s*q=0(\.0*)?\s*(,|$))", re.IGNORECASE)


@route(PAGES, http_method=_READING, opt=NEVER_SHED, include_in_schema=False)
async def page(request: HttpRequest, backend: Given) -> Response[bytes]:
    return _response(request, backend.web.page, "no-cache")


@route(
    "/web/{version:str}/{name:path}", http_method=_READING, opt=NEVER_SHED, include_in_schema=False
)
async def web_file(
    request: HttpRequest, version: FromPath[str], name: FromPath[str], backend: Given
) -> Response[bytes]:
    file = backend.web.files.get(name.removeprefix("/"))
    if file is None:
        raise Refusal("not_found", "There is nothing at this address.")
    # During an upgrade, the page may have come from a gateway with other files.
    keeping = "max-age=31536000, immutable" if version == backend.web.version else "no-store"
    return _response(request, file, keeping)


@route("/web/client.js", http_method=_READING, opt=NEVER_SHED, include_in_schema=False)
async def client_module(request: HttpRequest, backend: Given) -> Response[bytes]:
    return _for_any_origin(request, backend.web.files["api/client.js"])


@route("/web/client.d.ts", http_method=_READING, opt=NEVER_SHED, include_in_schema=False)
async def client_types(request: HttpRequest, backend: Given) -> Response[bytes]:
    return _for_any_origin(request, backend.web.client_types)


def page_for_a_wrong_address(request: HttpRequest, web: WebFiles) -> Response[bytes] | None:
    """For a person who mistyped. A program gets the problem document."""
    path, accepted = request.scope["path"], request.headers.get("accept", "")
    if "text/html" not in accepted or path.startswith(("/v1/", "/web/")):
        return None
    response = _response(request, web.page, "no-store")
    response.status_code = 404
    return response


def _for_any_origin(request: HttpRequest, file: WebFile) -> Response[bytes]:
    """These hold no secret, and a socket is open to any origin too."""
    response = _response(request, file, "no-cache")
    response.headers["Access-Control-Allow-Origin"] = "*"
    return response


def _response(request: HttpRequest, file: WebFile, keeping: str) -> Response[bytes]:
    headers = {
        "Cache-Control": keeping,
        "Content-Security-Policy": _POLICY,
        "Referrer-Policy": "no-referrer",  # an address can hold a table's id
        "Vary": "Accept-Encoding",
    }
    body = file.plain
    if _TAKES_GZIP.search(request.headers.get("accept-encoding", "")):
        body, headers["Content-Encoding"] = file.gzipped, "gzip"
    return Response(body, media_type=file.media_type, headers=headers)
