"""Is anybody there, and can a game be played?"""

from litestar import get

from tenthousand.bus.connection import is_ready
from tenthousand.refusal import Refusal
from tenthousand_gateway.admission import NEVER_SHED
from tenthousand_gateway.backend import Given


@get("/healthz", opt=NEVER_SHED)
async def alive() -> dict[str, str]:
    return {"status": "alive"}


@get("/readyz")
async def ready(backend: Given) -> dict[str, str]:
    if not backend.nats.is_connected:
        raise Refusal("unavailable", "The gateway cannot reach NATS.")
    if backend.listener.silent():
        raise Refusal("unavailable", "The gateway has stopped hearing from NATS.")
    # A lease outlasts a killed worker by some seconds, so the leases alone are not enough.
    owned = await backend.records.every_table_has_an_owner()
    if not (owned and await is_ready(backend.nats, "tables")):
        raise Refusal("unavailable", "Some tables have no worker.")
    return {"status": "ready"}
