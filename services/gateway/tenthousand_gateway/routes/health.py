"""Whether the gateway is alive, and whether a game can be played through it."""

from typing import Annotated, Literal

from litestar import Router, get
from litestar.params import QueryParameter
from msgspec import Struct

from tenthousand.app.health import Readiness
from tenthousand.refusal import Refusal
from tenthousand_gateway.limits.admission import AS_PLAY, NEVER_SHED
from tenthousand_gateway.routes.dependencies import Given
from tenthousand_gateway.routes.parameters import documented, parse_flag

_STRICT = documented("Refuse if there is a warning, too.", type="boolean", default=False)


class Health(Struct, omit_defaults=True):
    """`warnings` are sentences about trouble that does not stop play yet."""

    status: Literal["alive", "ready"]
    warnings: list[str] | None = None


@get("/healthz", summary="Check that the gateway is alive", opt=NEVER_SHED)
async def alive() -> Health:
    return Health("alive")


@get("/readyz", summary="Check that a game can be played", opt=AS_PLAY)
async def ready(
    readiness: Given[Readiness], strict: Annotated[str, QueryParameter(**_STRICT)] = "false"
) -> Health:
    is_strict = parse_flag(strict, "strict")
    warnings = await readiness.check()
    if warnings and is_strict:
        raise Refusal("unavailable", " ".join(warnings))
    return Health("ready", warnings or None)


router = Router("/", tags=["Service"], route_handlers=[alive, ready])
