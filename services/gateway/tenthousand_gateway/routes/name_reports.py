"""A player reports a name."""

from litestar import Router

router = Router("/v1", tags=["Guests"], route_handlers=[])
