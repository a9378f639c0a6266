from functools import cache

from prometheus_client import Counter, Gauge, Histogram

from tenthousand.runtime.metrics import LATENCY_BUCKETS_S

PARTITIONS_HELD = Gauge("tenk_partitions_held", "Partitions that this worker owns")
TABLES_IN_MEMORY = Gauge("tenk_tables_in_memory", "Tables that this worker has loaded")
REQUESTS = Counter("tenk_table_requests_total", "Requests to tables: ok, or a code", ["outcome"])
EVENTS = Counter("tenk_events_total", "Events committed", ["type"])
COMMIT_SECONDS = Histogram(
    "tenk_commit_seconds", "The time to write one batch", buckets=LATENCY_BUCKETS_S
)
COMMITS_WAITING = Gauge("tenk_commits_waiting", "Tables waiting for the next round")
COMMIT_FAILURES = Counter(
    "tenk_commit_failures_total", "Writes that were uncertain, refused or fenced", ["kind"]
)
COMMITS_FAILING = Gauge("tenk_commits_failing", "1 from a failed commit until a test write works")
BOT_FALLBACKS = Counter("tenk_bot_fallbacks_total", "Moves played for a bot", ["bot"])

# These are cached because `labels` takes a lock and checks its arguments on every call.
requests_answered = cache(REQUESTS.labels)
events_committed = cache(EVENTS.labels)

# Each counter starts at zero, so that Prometheus sees its first failure as an increase.
for kind in ("uncertain", "refused", "fenced"):
    COMMIT_FAILURES.labels(kind)
for bot in ("built_in", "outside"):
    BOT_FALLBACKS.labels(bot)
