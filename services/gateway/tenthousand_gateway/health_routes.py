"""Is anybody there, and can a game be played?"""

from litestar import get

from tenthousand.refusal import Refusal
from tenthousand_gateway.backend import Given


@get("/")
async def front_door() -> str:
    return "Ten Thousand is running. To play, run `tenk play` in a terminal.\n"


@get("/healthz")
async def alive() -> dict[str, str]:
    return {"status": "alive"}


@get("/readyz")
async def ready(backend: Given) -> dict[str, str]:
    if not backend.nats.is_connected:
        raise Refusal("unavailable", "The gateway cannot reach NATS.")
    if not await backend.records.every_table_has_an_owner():
        raise Refusal("unavailable", "Some tables have no worker.")
    return {"status": "ready"}
