"""Send players to another gateway when this one has lost NATS.

No move can be made here then, and the clocks soon run again if another gateway serves. But a
socket goes on getting heartbeats, so its client would not leave by itself.
"""

import asyncio

from nats.aio.client import Client

from tenthousand.runtime.tasks import poll, stopping
from tenthousand_gateway.live.fan_out import FanOut

CHECK_INTERVAL_S = 0.5
# Long enough to change NATS servers, and for a proxy to see that this gateway is not ready.
FIRST_WAIT_S = 3


async def close_players_while_cut_off(nats: Client, fan_out: FanOut) -> None:
    """A player may come back to this gateway, so it closes their sockets again and again.

    The wait doubles, because all gateways may be cut off, and each hello then folds a whole log.
    """
    while not stopping():
        wait_s = FIRST_WAIT_S
        while not await _is_connected_within(nats, wait_s):
            fan_out.close_players()
            wait_s *= 2
        await asyncio.sleep(CHECK_INTERVAL_S)


async def _is_connected_within(nats: Client, seconds: float) -> bool:
    await poll(lambda: nats.is_connected, seconds)
    return nats.is_connected
