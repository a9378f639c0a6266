"""Where messages go. Subjects under `tenk.` are public; those under `tenk_private.` may change."""

import zlib

from tenthousand.game.identifiers import day_of_table
from tenthousand.strategy.levels import LEVELS

# Stored rows name their partition, so changing this number needs a migration.
PARTITIONS = 64

ALL_EVENTS = "tenk.events.>"
ALL_SEALED_EVENTS = "tenk_private.events.>"
ALL_DAILY_NEWS = "tenk.daily.>"
DAY_OPENED = "tenk.daily.opened"
DAY_REVEALED = "tenk.daily.revealed"
PRESENCE = "tenk_private.presence"
GATEWAY_HEARTBEAT = "tenk_private.heartbeat.gateway"
LEASES_CHANGED = "tenk_private.leases"
HINTS = "tenk_private.expert.hints"
ADVICE = "tenk_private.expert.advice"
REVIEWS = "tenk_private.expert.reviews"


def partition_of(table: str) -> int:
    return zlib.crc32(table.encode()) % PARTITIONS


def event(table: str, event_type: str) -> str:
    """One daily table's dice are everyone's, so its events are never public."""
    return f"{'tenk_private' if day_of_table(table) else 'tenk'}.events.{table}.{event_type}"


def requests(partition: int) -> str:
    return f"tenk_private.tables.{partition}"


def worker(process: str) -> str:
    return f"tenk_private.workers.{process}"


def updates(table: str) -> str:
    return f"tenk_private.updates.{table}"


def bot(name: str) -> str:
    """No outside bot can answer for a built-in level."""
    return f"tenk_private.bots.{name}" if name in LEVELS else f"tenk.bots.{name}"


def bot_refused(name: str) -> str:
    return f"{bot(name)}.refused"


def echo(process: str) -> str:
    return f"tenk_private.echo.{process}"


def ping(service: str) -> str:
    return f"tenk_private.ping.{service}"
