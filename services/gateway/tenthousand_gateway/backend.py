"""All that a route can reach."""

from dataclasses import dataclass

from litestar.di import NamedDependency
from litestar.params import SkipValidation
from nats.aio.client import Client

from tenthousand.bus.listening import Listener
from tenthousand.bus.owners import Owners
from tenthousand_gateway.archive import Archive
from tenthousand_gateway.daily import Daily
from tenthousand_gateway.guests import Guests
from tenthousand_gateway.limits.concurrency_limit import ConcurrencyLimit
from tenthousand_gateway.limits.rate_limits import RateLimits
from tenthousand_gateway.listings import Listings
from tenthousand_gateway.live.fan_out import Feeds
from tenthousand_gateway.live.presence import Presence
from tenthousand_gateway.records import Records
from tenthousand_gateway.seal import Seal
from tenthousand_gateway.tickets import Tickets
from tenthousand_gateway.web_files import WebFiles


@dataclass(frozen=True, slots=True)
class Backend:
    nats: Client
    listener: Listener
    owners: Owners
    guests: Guests
    seal: Seal
    records: Records
    feeds: Feeds
    presence: Presence
    listings: Listings
    tickets: Tickets
    daily: Daily
    archive: Archive
    web: WebFiles
    public_url: str | None
    rate_limits: RateLimits
    requests: ConcurrencyLimit
    followers: ConcurrencyLimit


# The type of a route's `backend` parameter.
Given = NamedDependency[SkipValidation[Backend]]
