"""All that a route can reach."""

from dataclasses import dataclass

from litestar.di import NamedDependency
from litestar.params import SkipValidation
from nats.aio.client import Client

from tenthousand_gateway.feeds import Feeds
from tenthousand_gateway.guests import Guests
from tenthousand_gateway.records import Records


@dataclass(frozen=True, slots=True)
class Backend:
    nats: Client
    guests: Guests
    records: Records
    feeds: Feeds


# The type of a route's `backend` parameter.
Given = NamedDependency[SkipValidation[Backend]]
