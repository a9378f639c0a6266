"""Where messages go. Subjects under `tenk.` are public; those under `tenk_private.` may change."""

import zlib

# Stored rows name their partition, so changing this number needs a migration.
PARTITIONS = 64

ALL_EVENTS = "tenk.events.>"
GATEWAY_PULSE = "tenk_private.pulse.gateway"


def partition_of(table: str) -> int:
    return zlib.crc32(table.encode()) % PARTITIONS


def event(table: str, event_type: str) -> str:
    return f"tenk.events.{table}.{event_type}"


def requests(partition: int) -> str:
    return f"tenk_private.tables.{partition}"


def updates(table: str) -> str:
    return f"tenk_private.updates.{table}"


def built_in_bot(level: str) -> str:
    return f"tenk_private.bots.{level}"


def ping(service: str) -> str:
    return f"tenk_private.ping.{service}"
