"""The hash chain, which ties each event to all those before it."""

import hashlib
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from tenthousand.game.events import Entry

E = TypeVar("E", bound=Entry)

# With ASCII keys and no floats, sorted compact JSON is RFC 8785's form.
canonical = msgspec.json.Encoder(order="sorted").encode


def event_hash(previous_hash: str, event_without_hash: object) -> str:
    return hashlib.sha256(previous_hash.encode() + canonical(event_without_hash)).hexdigest()


def link(event: E, *, table: str, seq: int, at: str, previous_hash: str) -> E:
    """Fill in a new event's table, seq, time and hash."""
    placed = replace(event, table=table, seq=seq, at=at, hash="")
    return replace(placed, hash=event_hash(previous_hash, placed))
