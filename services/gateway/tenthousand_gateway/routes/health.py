"""Liveness and readiness, for load balancers."""

from typing import Literal

from litestar import Router, get
from msgspec import Struct

from tenthousand.app.health import Readiness
from tenthousand_gateway.limits.admission import NEVER_SHED
from tenthousand_gateway.routes.dependencies import Given


class Health(Struct):
    status: Literal["alive", "ready"]


@get("/healthz", summary="Check that the gateway is alive", opt=NEVER_SHED)
async def alive() -> Health:
    return Health("alive")


@get("/readyz", summary="Check that a game can be played")
async def ready(readiness: Given[Readiness]) -> Health:
    await readiness.check()
    return Health("ready")


router = Router("/", tags=["Service"], route_handlers=[alive, ready])
