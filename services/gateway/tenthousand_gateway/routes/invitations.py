"""How other devices find a table: its join code, its QR code and the service's address."""

import asyncio
import io
import re
from typing import Annotated

import segno
from litestar import Response, Router, get
from litestar.params import QueryParameter
from msgspec import Struct

from tenthousand.game.identifiers import read_code
from tenthousand.game.view import View
from tenthousand.refusal import Refusal
from tenthousand.runtime.settings import ORIGIN
from tenthousand_gateway.routes.parameters import JoinCode, documented
from tenthousand_gateway.routes.request import ApiRequest, json_response

_ORIGIN = documented("By default the public URL, or else the request's own.")
Origin = Annotated[str | None, QueryParameter(**_ORIGIN)]


class Address(Struct):
    """Where other devices reach this service, or null if that is not configured."""

    public_url: str | None


@get("/address", summary="Get the service's public address")
async def address(request: ApiRequest) -> Address:
    return Address(request.services.public_url)


@get("/codes/{code:str}", summary="Find a table by its join code")
async def find_table(request: ApiRequest, code: JoinCode) -> Response[View]:
    wrong_codes = request.services.rate_limits.wrong_codes
    # Only wrong codes count. Past the limit a right code is refused too, so guesses learn nothing.
    wrong_codes.check(request.address)
    try:
        table = await request.services.tables.with_code(code)
    except Refusal:
        wrong_codes.spend(request.address)
        raise
    # Check again, because guesses that are sent together all pass the first check.
    wrong_codes.check(request.address)
    return json_response(await request.services.tables.view(table))


@get("/codes/{code:str}/qr", summary="Draw a join link as a QR code", media_type="image/svg+xml")
async def qr_code(request: ApiRequest, code: JoinCode, origin: Origin = None) -> bytes:
    """The link is `{origin}/join/{code}`, whether or not a table has that code."""
    join_code = read_code(code)
    if join_code is None:
        raise Refusal("not_found", "No table has that code.")
    request_origin = f"{request.scope['scheme']}://{request.headers.get('host', '')}"
    origin = origin or request.services.public_url or request_origin
    if not re.fullmatch(ORIGIN, origin):
        raise Refusal("invalid", "`origin` must look like https://HOST or http://HOST:PORT.")
    request.services.rate_limits.qr_codes.spend(request.address)
    return await asyncio.to_thread(_qr_svg, f"{origin.rstrip('/')}/join/{join_code}")


def _qr_svg(link: str) -> bytes:
    svg = io.BytesIO()
    segno.make_qr(link, error="m").save(svg, kind="svg", light="#fff", omitsize=True)
    return svg.getvalue()


router = Router("/v1", tags=["Tables"], route_handlers=[address, find_table, qr_code])
