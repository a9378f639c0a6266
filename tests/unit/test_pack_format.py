"""Pack format 1."""

import gzip
import json
from pathlib import Path

import pytest

from tenthousand.game.chain import canonical
from tenthousand.store.commits import Receipt
from tenthousand.store.database import UnreadableLog
from tenthousand.store.pack_format import Contents, Pack, extend, unpack
from tests.support.audit import FROZEN, frozen

FROZEN_PACK = Path(__file__).parents[1] / "data" / "pack-1.gz"
FROZEN_DIGEST = "4aff3e792a3f79adad862b3e26c6495117c013962855c6c7ca7a00eae95d286c"
RECEIPTS = [Receipt("A", 'ä\0"\n', 2, 2), Receipt("B", "again", 9, 8)]


def lines_of(name):
    return [canonical(event).decode() for event in frozen(name) if "hash" in event]


@pytest.mark.parametrize("name", FROZEN)
def test_a_pack_gives_back_the_same_text_and_stores_no_hash_that_it_can_compute(name):
    lines = lines_of(name)
    first = extend(name, None, Contents(lines[:-1], RECEIPTS[:1]))
    whole = extend(name, first, Contents(lines[-1:], RECEIPTS[1:]))
    assert whole.body.startswith(first.body)
    assert unpack(name, whole) == Contents(lines, RECEIPTS)
    assert gzip.decompress(first.body).count(rb"\"hash\":\"\"") == len(lines) - 1


def test_a_forged_log_is_kept_as_it_is_and_one_that_would_change_is_refused():
    lines = lines_of("tie")
    lines[3] = lines[3].replace("2026", "2025")
    lines[5] = json.dumps(json.loads(lines[5])) + "\n"
    lines[7] = "{"
    assert unpack("t", extend("t", None, Contents(lines, []))).events == lines
    with pytest.raises(UnreadableLog):
        extend("t", None, Contents(['{"hash":"","seq":1}'], []))


def test_the_frozen_pack_opens_and_any_damage_to_it_is_noticed():
    lines, body = lines_of("tie"), FROZEN_PACK.read_bytes()
    pack = Pack(1, len(lines), bytes.fromhex(FROZEN_DIGEST), body)
    assert unpack("t", pack) == Contents(lines, RECEIPTS)
    forged = gzip.compress(gzip.decompress(body).replace(b"2026", b"2025", 1))
    bodies = (b"", b"junk", body[:-9], body[:99] + body[100:], gzip.compress(b"[\xff"), forged)
    changes = [{"format": 2}, {"last_seq": 1}, {"digest": b""}, *({"body": b} for b in bodies)]
    for change in changes:
        with pytest.raises(UnreadableLog, match="the pack of table t cannot be read"):
            unpack("t", pack._replace(**change))
