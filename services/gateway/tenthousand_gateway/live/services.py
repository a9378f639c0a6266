"""What sockets and streams use."""

from dataclasses import dataclass

from tenthousand.app.access import Access
from tenthousand.bus.owners import Owners
from tenthousand_gateway.limits.concurrency_limit import ConcurrencyLimit
from tenthousand_gateway.limits.rate_limits import RateLimits
from tenthousand_gateway.live.fan_out import Feeds
from tenthousand_gateway.live.presence import Presence


@dataclass(frozen=True, slots=True)
class Live:
    owners: Owners
    access: Access
    feeds: Feeds
    presence: Presence
    rate_limits: RateLimits
    requests: ConcurrencyLimit
    followers: ConcurrencyLimit
