"""Is anybody there, and can a game be played?"""

from typing import Literal

from litestar import get
from msgspec import Struct

from tenthousand.bus.connection import is_ready
from tenthousand.refusal import Refusal
from tenthousand_gateway.backend import Given
from tenthousand_gateway.limits.admission import NEVER_SHED
from tenthousand_gateway.specs.operation import Operation


class Health(Struct):
    status: Literal["alive", "ready"]


@get("/healthz", opt=NEVER_SHED | Operation("Tell whether the gateway is alive").opt)
async def alive() -> Health:
    return Health("alive")


@get("/readyz", opt=Operation("Tell whether a game can be played").opt)
async def ready(backend: Given) -> Health:
    if not backend.nats.is_connected:
        raise Refusal("unavailable", "The gateway cannot reach NATS.")
    if backend.listener.silent():
        raise Refusal("unavailable", "The gateway has stopped hearing from NATS.")
    # A lease outlasts a killed worker by some seconds, so the leases alone are not enough.
    owned = await backend.records.every_table_has_an_owner()
    if not (owned and await is_ready(backend.nats, "tables")):
        raise Refusal("unavailable", "Some tables have no worker.")
    return Health("ready")
