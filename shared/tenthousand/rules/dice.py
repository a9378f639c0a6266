"""The dice function: every throw follows from the seed, the salt and its place in the game."""

import hashlib
import hmac
from collections.abc import Iterator, Mapping, Sequence
from itertools import count, islice

from tenthousand.rules.scoring import Dice

SEED_BYTES = 32


def commitment(seed: bytes) -> str:
    return hashlib.sha256(seed).hexdigest()


def salt(entropy: Mapping[int, str]) -> str:
    text = ",".join(f"{seat}={entropy[seat]}" for seat in sorted(entropy))
    return hashlib.sha256(text.encode()).hexdigest()


def draw(seed: bytes, salt: str, label: str, sides: int) -> Iterator[int]:
    # Bytes past the last whole multiple of `sides` would favour the low faces.
    fair_below = 256 - 256 % sides
    for block in count():
        for byte in hmac.digest(seed, f"{salt}:{label}:{block}".encode(), "sha256"):
            if byte < fair_below:
                yield byte % sides


def throw(seed: bytes, salt: str, *, seat: int, turn: int, roll: int, dice: int) -> Dice:
    return tuple(value + 1 for value in islice(draw(seed, salt, f"{seat}:{turn}:{roll}", 6), dice))


def first_seat(seed: bytes, salt: str, seats: Sequence[int]) -> int:
    return seats[next(draw(seed, salt, "first", len(seats)))]
