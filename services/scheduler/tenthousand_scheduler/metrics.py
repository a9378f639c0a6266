"""Every scheduler reports the whole service's condition, so take the `max` of these gauges."""

from prometheus_client import Counter, Gauge

from tenthousand.runtime.clock import Clock
from tenthousand.store.condition import read_condition
from tenthousand.store.database import Database

SURVEY_S = 5

WAKE_UPS = Counter("tenk_wake_ups_total", "Wake-ups sent to tables")
_UNOWNED = Gauge("tenk_partitions_unowned", "Partitions with no live worker")
_RELAY_EVENTS = Gauge("tenk_relay_lag_events", "Committed events that are not yet in JetStream")
_RELAY_SECONDS = Gauge("tenk_relay_lag_seconds", "The age of the oldest of those")
_OVERDUE = Gauge("tenk_overdue_seconds", "How long the most overdue deadline has waited")
_LIVE = Gauge("tenk_tables_live", "Tables that have not finished")
_STUCK = Gauge("tenk_tables_stuck", "Live tables that nothing is moving on")
_SEED = Gauge("tenk_daily_seed_ready", "1 if today's seed exists")


async def survey(database: Database, clock: Clock) -> None:
    condition = await read_condition(database, clock())
    _UNOWNED.set(condition.unowned_partitions)
    _RELAY_EVENTS.set(condition.relay_lag_events)
    _RELAY_SECONDS.set(condition.relay_lag_ms / 1000)
    _OVERDUE.set(condition.overdue_ms / 1000)
    _LIVE.set(condition.live_tables)
    _STUCK.set(condition.stuck_tables)
    _SEED.set(condition.has_todays_seed)
