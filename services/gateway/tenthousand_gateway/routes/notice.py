"""The operators' notice, for anyone."""

from litestar import Router, get

from tenthousand.game.notice import Notice
from tenthousand_gateway.limits.admission import NEVER_SHED
from tenthousand_gateway.live.services import Live
from tenthousand_gateway.routes.dependencies import Given


@get("/v1/notice", summary="Get the operators' notice", opt=NEVER_SHED)
async def read_notice(live: Given[Live]) -> Notice:
    """A table's socket sends it as a frame, so only a client with no socket needs to ask."""
    return live.notices.current


router = Router("/", tags=["Service"], route_handlers=[read_notice])
