"""Pack format 1: a finished game's events and receipts, compressed. docs/operating.md defines it.

A pack's body is a series of parts, each a gzip member that holds one line of JSON. A rematch adds
a part and leaves the earlier bytes alone, so Postgres can check that nothing was taken out.

Hashes do not compress, and would be over half of a pack. So a hash that follows from the chain is
left out, and is computed again when the pack is read.
"""

import gzip
import hashlib
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import msgspec
from msgspec import Struct

from tenthousand.store.commits import Receipt
from tenthousand.store.database import UnreadableLog

FORMAT = 1

_HASH = re.compile(r'"hash":"([0-9a-f]{64}|)",')
_NO_HASH = '"hash":"",'


class Pack(NamedTuple):
    """The columns that are needed to read a pack."""

    format: int
    last_seq: int
    digest: bytes
    body: bytes


class Contents(Struct):
    events: list[str]
    receipts: list[Receipt]


_EMPTY = Pack(FORMAT, 0, b"", b"")
_decoder = msgspec.json.Decoder(Contents)


def extend(table: str, pack: Pack | None, added: Contents) -> Pack:
    """A pack with more in it. It has been unpacked again, and compared with what went in."""
    before, pack = unpack(table, pack), pack or _EMPTY
    part = msgspec.json.encode(Contents(list(_without_hashes(added.events)), added.receipts))
    extended = Pack(
        FORMAT,
        pack.last_seq + len(added.events),
        _digest(pack.digest, added.events),
        pack.body + gzip.compress(part + b"\n", mtime=0),
    )
    expected = Contents(before.events + added.events, before.receipts + added.receipts)
    if unpack(table, extended) != expected:
        raise _unreadable(table, "it differs from what was packed")
    return extended


def unpack(table: str, pack: Pack | None) -> Contents:
    """The events exactly as they were written. A table with no pack has none."""
    whole, digest = Contents([], []), b""
    if pack is None:
        return whole
    if pack.format != FORMAT:
        raise _unreadable(table, f"it has format {pack.format}, and this release reads {FORMAT}")
    try:
        parts = _decoder.decode_lines(gzip.decompress(pack.body))
    except (OSError, EOFError, zlib.error, ValueError, RecursionError) as error:
        raise _unreadable(table, str(error)) from None
    for part in parts:
        events = list(_with_hashes(part.events))
        digest = _digest(digest, events)
        whole.events += events
        whole.receipts += part.receipts
    if (len(whole.events), digest) != (pack.last_seq, pack.digest):
        raise _unreadable(table, "its events do not match its digest")
    return whole


def _without_hashes(events: Iterable[str]) -> Iterator[str]:
    previous = ""
    for event in events:
        if found := _HASH.search(event):
            start, end = event[: found.start()], event[found.end() :]
            if found[1] == _chained(previous, start + end):
                event = start + _NO_HASH + end
            previous = found[1]
        yield event


def _with_hashes(events: Iterable[str]) -> Iterator[str]:
    previous = ""
    for event in events:
        if found := _HASH.search(event):
            start, end = event[: found.start()], event[found.end() :]
            previous = found[1] or _chained(previous, start + end)
            event = f'{start}"hash":"{previous}",{end}'
        yield event


def _chained(previous_hash: str, event_without_hash: str) -> str:
    """It works on the stored text, so that a pack does not depend on how JSON is written later."""
    return hashlib.sha256((previous_hash + event_without_hash).encode()).hexdigest()


def _digest(earlier_parts: bytes, events: Sequence[str]) -> bytes:
    """The trigger on `packs` computes the same from the rows that it removes."""
    return hashlib.sha256(earlier_parts + "\n".join(events).encode()).digest()


def _unreadable(table: str, cause: str) -> UnreadableLog:
    return UnreadableLog(ValueError(f"the pack of table {table} cannot be read: {cause}"))
