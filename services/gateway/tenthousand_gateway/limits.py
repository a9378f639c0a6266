"""How much one gateway takes. A classroom of 35 phones behind one address stays far below these."""

from typing import NamedTuple


class Rate(NamedTuple):
    at_once: int
    then_every_ms: int
    of: str  # as a refusal names them


GUESTS = Rate(400, 2_000, "new guests from this address")
TABLES = Rate(400, 2_000, "new tables from this address")
WRONG_CODES = Rate(100, 6_000, "wrong codes from this address")
COMMANDS = Rate(1_000, 10, "commands")
RENAMES = Rate(200, 1_000, "new names from this address")
ADVICE = Rate(2_000, 10, "requests for advice from this address")
REVIEWS = Rate(200, 500, "reviews from this address")
QR_CODES = Rate(200, 200, "QR codes from this address")
MOST_REMEMBERED = 20_000  # addresses or guests, for each rate


class Capacity(NamedTuple):
    in_all: int
    an_address: int
    of: str


REQUESTS = Capacity(1_024, 512, "requests in flight")
FOLLOWERS = Capacity(10_000, 1_000, "sockets and streams")
CONNECTIONS = Capacity(12_000, 2_000, "connections")
MOST_TURNED_AWAY = 100  # connections that are open only to be told so

ARRIVAL_S = 10  # for a request's headers and body
HELLO_S = 10
UNREAD_S = 10
SEND_BUFFER_BYTES = 64 * 1024
