"""One table in its owner's memory. It holds only what is committed."""

import asyncio
from dataclasses import dataclass, field

from tenthousand.game.state import State


@dataclass(slots=True)
class Table:
    state: State
    seed: bytes = field(repr=False)
    names: dict[str, str]
    # For each (guest, command id) that was accepted, the first and last `seq` of its events.
    receipts: dict[tuple[str, str], tuple[int, int]] = field(default_factory=dict)
    wake_ms: int | None = None
    spoilt: bool = False
    # What a repeat nearly always asks for, and when the worker is behind there are many.
    last_answer: tuple[tuple[int, int], list[bytes]] | None = None  # a receipt and its events


@dataclass(slots=True)
class Slot:
    """A table's place in memory, loaded or not. Its lock keeps one command in flight."""

    id: str
    table: Table | None = None
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    callers: int = 0  # holding the lock or waiting for it
    used_at_s: float = 0
    bots_playing: bool = False
