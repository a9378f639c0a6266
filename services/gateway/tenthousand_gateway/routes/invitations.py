"""What a front end needs to bring other devices to a table."""

import asyncio
import io
import re

import segno
from litestar import Response, get
from litestar.params import FromPath
from msgspec import Struct

from tenthousand.game.identifiers import read_code
from tenthousand.refusal import Refusal
from tenthousand.runtime.settings import ORIGIN
from tenthousand_gateway.backend import Given
from tenthousand_gateway.inputs import HttpRequest
from tenthousand_gateway.limits.addresses import address_of
from tenthousand_gateway.specs.operation import Operation, parameter

_ORIGIN = {"origin": parameter(str, "By default the public URL, or else the request's own.")}


class Address(Struct):
    """Where other devices reach this service, or null if it was not told."""

    public_url: str | None


@get("/v1/address", opt=Operation("Tell the service's public address").opt)
async def address(backend: Given) -> Address:
    return Address(backend.public_url)


@get(
    "/v1/codes/{code:str}/qr",
    opt=Operation(
        "Draw a join link as a QR code",
        "The link is `{origin}/join/{code}`, whether or not a table has that code.",
        query=_ORIGIN,
        media_type="image/svg+xml",
    ).opt,
)
async def qr_code(request: HttpRequest, code: FromPath[str], backend: Given) -> Response[bytes]:
    """It looks nothing up, so it does not tell whether a table has the code."""
    known = read_code(code)
    if known is None:
        raise Refusal("not_found", "No table has that code.")
    asked_at = f"{request.scope['scheme']}://{request.headers.get('host', '')}"
    origin = request.query_params.get("origin") or backend.public_url or asked_at
    if not re.fullmatch(ORIGIN, origin):
        raise Refusal("invalid", "`origin` must look like https://HOST or http://HOST:PORT.")
    backend.rate_limits.qr_codes.spend(address_of(request))
    picture = await asyncio.to_thread(_drawn, f"{origin.rstrip('/')}/join/{known}")
    return Response(picture, media_type="image/svg+xml")


def _drawn(link: str) -> bytes:
    picture = io.BytesIO()
    segno.make_qr(link, error="m").save(picture, kind="svg", light="#fff", omitsize=True)
    return picture.getvalue()
