"""The limits of one gateway. A classroom of 35 phones behind one address stays far below them."""

from typing import NamedTuple

from tenthousand.runtime.limits import MAX_FOLLOWERS


class Rate(NamedTuple):
    burst: int
    refill_ms: int  # how long it takes to earn one more
    label: str  # follows "Too many" in a refusal
    max_debt: int = 0  # how far below empty a cost that is known only afterwards can take a client


GUESTS = Rate(400, 2_000, "new guests from this address")
LOGINS = Rate(400, 100, "logins from this address")
TABLES = Rate(400, 2_000, "new tables from this address")
WRONG_CODES = Rate(100, 6_000, "wrong codes from this address")
WRONG_TOKENS = Rate(100, 6_000, "wrong tokens from this address")
NAME_REPORTS = Rate(50, 30_000, "reports from this address")
COMMANDS = Rate(1_000, 10, "commands")
RENAMES = Rate(200, 1_000, "new names from this address")
ADVICE = Rate(2_000, 10, "requests for advice from this address")
NEW_RULES = Rate(50, 200, "requests for advice under new house rules from this address")
RECENT_RULE_SETS = 128  # these are not new. A bot worker keeps more than this many prepared.
REVIEWS = Rate(200, 500, "reviews from this address")
QR_CODES = Rate(200, 200, "QR codes from this address")
PLAY_RATE = Rate(10_000, 2, "requests from this address")
READ_RATE = Rate(5_000, 5, "reads from this address", max_debt=5_000)
EVENTS_PER_READ = 500  # a read counts once more for each this many events of its table
MAX_TRACKED_CLIENTS = 20_000  # addresses or guests, for each rate


class Capacity(NamedTuple):
    total: int
    per_address: int
    label: str


REQUESTS = Capacity(1_024, 512, "requests in flight")
# A view is a request to its owner. This total leaves half of a gateway's such requests to play.
READS = Capacity(512, 256, "reads in flight")
FOLLOWERS = Capacity(MAX_FOLLOWERS, 1_000, "sockets and streams")
FOLLOWS = Capacity(30_000, 5_000, "tables followed on sockets for many tables")
BOT_SOCKETS = Capacity(1_000, 100, "bots' sockets")
CONNECTIONS = Capacity(12_000, 2_000, "connections")
MAX_REJECTED_CONNECTIONS = 100  # kept open only until they have read the refusal

# For one socket for many tables.
MAX_TABLES_PER_SOCKET = 250
MAX_LOADS_PER_SOCKET = 64  # tables that it begins to follow at once, while the others wait
MAX_QUEUED_PER_TABLE = 32  # its frames that wait for an earlier one about the same table

# For one bot's socket: requests that wait for its answer, and frames that wait to be sent to it.
MAX_BOT_REQUESTS = 2_000

REQUEST_TIMEOUT_S = 10  # for a request's headers and body to arrive
HELLO_TIMEOUT_S = 10
SLOW_READER_TIMEOUT_S = 10
SEND_BUFFER_BYTES = 64 * 1024
