"""Count the throws in logs, by who threw them. The logs are not verified."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from tenthousand.audit.findings import Unreadable
from tenthousand.audit.records import Record, by_table
from tenthousand.rules.scoring import ALL_DICE, Dice
from tenthousand.strategy.levels import LEVELS

PEOPLE = "people"
OUTSIDE = "outside bots"


def bots_of(level: str) -> str:
    return f"{level} bots"


def people_against(level: str) -> str:
    return f"people against {level}"


@dataclass
class Tally:
    # By group, how often each sorted throw came up. Every throw is also under "".
    throws: dict[str, Counter[Dice]] = field(default_factory=dict)
    games: int = 0
    shared_throws: int = 0  # daily throws already counted from another game
    practice_games: int = 0
    repeated_games: int = 0
    _seen: set[object] = field(default_factory=set)

    def read(self, records: Iterable[Record]) -> None:
        for _ in by_table(records, lambda table: _Table(self, table)):
            pass

    def add(self, dice: Iterable[int], groups: Iterable[str]) -> None:
        throw = tuple(sorted(dice))
        for group in ("", *groups):
            self.throws.setdefault(group, Counter())[throw] += 1

    def is_new(self, key: object) -> bool:
        known = len(self._seen)
        self._seen.add(key)
        return len(self._seen) > known


class _Table:
    def __init__(self, tally: Tally, table: str) -> None:
        self.finished = False
        self._tally = tally
        self._table = table
        self._counts = True
        self._shared_seed: str | None = None
        self._bots: dict[str, str | None] = {}

    def take(self, record: Record) -> None:
        seat = str(record.get("seat"))
        match record.get("type"):
            case "rolled" if self._counts:
                self._throw(record, seat)
            case "seat_taken":
                self._bots[seat] = None if record.get("bot") is None else str(record["bot"])
            case "seat_left":
                self._bots.pop(seat, None)
            case "table_opened":
                self._open(record)
            case "game_ended" | "table_closed":
                self.finished = True

    def _open(self, record: Record) -> None:
        tally, commitment = self._tally, str(record.get("commitment"))
        self._shared_seed = commitment if record.get("mode") == "daily" else None
        self._counts = False
        if not tally.is_new((self._table, commitment)):
            tally.repeated_games += 1
        elif record.get("mode") == "practice":  # known dice let a player pick their throws
            tally.practice_games += 1
        else:
            tally.games += 1
            self._counts = True

    def _throw(self, record: Record, seat: str) -> None:
        dice = record.get("dice")
        is_throw = isinstance(dice, list) and 1 <= len(dice) <= ALL_DICE
        if not (is_throw and dice and all(type(face) is int and 1 <= face <= 6 for face in dice)):
            raise Unreadable("`dice` is not one to six faces from 1 to 6.")
        place = (self._shared_seed, seat, str(record.get("turn")), str(record.get("roll")))
        if self._shared_seed and not self._tally.is_new(place):
            self._tally.shared_throws += 1
        elif (bot := self._bots.get(seat)) is not None:
            self._tally.add(dice, [bots_of(bot) if bot in LEVELS else OUTSIDE])
        else:  # a stand-in counts as its person, who would have had the same dice
            facing = (people_against(level) for level in LEVELS if level in self._bots.values())
            self._tally.add(dice, [PEOPLE, *facing])
