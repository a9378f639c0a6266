"""Serving the site under a base path, as in https://club.example/dice.

A request may come with the base path or without it, and every link that the gateway makes has it.
So the gateway need not know whether a proxy strips the base path, or whether there is a proxy.
"""

import re
from typing import Any

from litestar import Request
from litestar.types import ASGIApp, Receive, Scope, Send

from tenthousand.refusal import Refusal
from tenthousand.runtime.public_url import ORIGIN


def stripping_base_path(app: ASGIApp, base_path: str) -> ASGIApp:
    """ASGI's `root_path` would not do: Litestar cuts at it anywhere, as in /styles/dice.css."""

    async def stripped(scope: Scope, receive: Receive, send: Send) -> None:
        if f"{scope['path']}/".startswith(f"{base_path}/"):
            scope["path"] = scope["path"].removeprefix(base_path) or "/"
        await app(scope, receive, send)

    return stripped if base_path else app


def requested_origin(request: Request[Any, Any, Any]) -> str:
    """The client chooses the Host header, so check this with `site_at` before using it."""
    return f"{request.scope['scheme']}://{request.headers.get('host', '')}"


def site_at(origin: str, base_path: str) -> str | None:
    """The site's URL at an origin, which may have the base path already. None for other text."""
    found = re.fullmatch(f"({ORIGIN})(?:{re.escape(base_path)})?/?", origin)
    return found[1] + base_path if found else None


def checked_site_at(origin: str, base_path: str) -> str:
    if site := site_at(origin, base_path):
        return site
    forms = f"https://HOST{base_path} or http://HOST:PORT{base_path}"
    raise Refusal("invalid", f"`origin` must look like {forms}.")
