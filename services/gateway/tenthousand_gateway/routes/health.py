"""Liveness and readiness, for load balancers."""

from typing import Literal

from litestar import Router, get
from msgspec import Struct

from tenthousand_gateway.limits.admission import NEVER_SHED
from tenthousand_gateway.routes.request import ApiRequest


class Health(Struct):
    status: Literal["alive", "ready"]


@get("/healthz", summary="Check that the gateway is alive", opt=NEVER_SHED)
async def alive() -> Health:
    return Health("alive")


@get("/readyz", summary="Check that a game can be played")
async def ready(request: ApiRequest) -> Health:
    await request.services.readiness.check()
    return Health("ready")


router = Router("/", tags=["Service"], route_handlers=[alive, ready])
