import hmac
import json
from itertools import islice
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from tenthousand.game.chain import canonical, link
from tenthousand.game.events import TableClosed, decode_event
from tenthousand.game.evolve import fold
from tenthousand.game.times import to_ms, to_text
from tenthousand.rules import dice
from tests.support.logs import assert_chained

VECTORS = json.loads((Path(__file__).parents[1] / "data" / "vectors.json").read_text())
SEED = bytes.fromhex(VECTORS["seed"])


def test_the_commitment_is_the_hash_of_the_seed():
    assert dice.commitment(SEED) == VECTORS["commitment"]


@pytest.mark.parametrize("game", VECTORS["games"], ids=lambda game: game["salt_text"])
def test_the_salt_the_first_seat_and_the_throws_match_the_worked_examples(game):
    salt = dice.salt({int(seat): text for seat, text in reversed(game["entropy"].items())})
    assert salt == game["salt"]
    for seat_count, index in game["first_index_by_seat_count"].items():
        seats = [1, 3, 4, 6, 7, 9][: int(seat_count)]
        assert dice.first_seat(SEED, salt, seats) == seats[index]
    for throw in game["throws"]:
        place = {key: throw[key] for key in ("seat", "turn", "roll")}
        assert list(dice.throw(SEED, salt, **place, dice=len(throw["dice"]))) == throw["dice"]


def test_a_draw_skips_unfair_bytes_and_goes_on_through_the_blocks():
    stream = b"".join(hmac.digest(SEED, b"ab:first:%d" % block, "sha256") for block in range(20))
    for sides, fair_below in {2: 256, 3: 255, 4: 256, 5: 255, 6: 252}.items():
        wanted = [byte % sides for byte in stream if byte < fair_below]
        assert list(islice(dice.draw(SEED, "ab", "first", sides), len(wanted))) == wanted
    assert {251, 252, 255} <= set(stream)


def test_the_chain_matches_the_worked_example():
    previous, events = "", []
    for example in VECTORS["chain"]:
        stored = decode_event(json.dumps(example["event"]))
        event = link(stored, table="example", seq=stored.seq, at=stored.at, previous_hash=previous)
        assert previous + canonical(replace(event, hash="")).decode() == example["hashed_text"]
        assert json.loads(canonical(event)) == example["event"]
        previous = event.hash
        events.append(event)
    assert fold(events).phase == "closed"


@given(st.text() | st.just("".join(map(chr, range(0xA0))) + "\u2028\U0001f3b2"))
def test_any_text_is_hashed_in_its_canonical_form(reason):
    event = link(TableClosed(reason, None), table="t", seq=1, at=to_text(0), previous_hash="")
    assert_chained([json.loads(canonical(event))])


def test_times_always_have_milliseconds():
    assert to_text(1_772_366_400_000) == "2026-03-01T12:00:00.000Z"
    assert to_ms("2026-03-01T12:00:03.250Z") == 1_772_366_403_250
