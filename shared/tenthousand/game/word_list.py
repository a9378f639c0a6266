"""A list of forbidden words, and the search for them in a name.

An entry is a whole word, unless a star lets the name's word go on at that end: `word*`, `*word` or
`*word*`.

The search is Shift-And (bitap), for all entries at once. Each letter of each entry is one bit of a
long integer, which is set while the name so far could end with the entry up to that letter. So a
character of the name costs a few integer operations, however many ways there are to read it.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import regex

from tenthousand.game.look_alikes import Character, characters_of, is_letter
from tenthousand.refusal import Refusal

MAX_ENTRIES = 3_000
MAX_ENTRY_LENGTH = 40
MAX_LIST_BYTES = 40_000


def checked_entries(lines: Iterable[str]) -> list[str]:
    """The lines in their order, without blank ones, # comments, repeats and stray spaces."""
    entries: dict[str, None] = {}
    for number, line in enumerate(lines, 1):
        entry = regex.sub(r"\p{Zs}+", " ", line.strip())
        if entry and not entry.startswith("#"):
            if fault := _fault_of(entry):
                raise Refusal("invalid", f"Line {number:,} {fault}.")
            entries[entry] = None
        if len(entries) > MAX_ENTRIES:
            raise Refusal("invalid", f"The list can have at most {MAX_ENTRIES:,} words.")
    if len("".join(entries).encode()) > MAX_LIST_BYTES:
        raise Refusal("invalid", f"The list can have at most {MAX_LIST_BYTES:,} bytes of UTF-8.")
    return list(entries)


def _fault_of(entry: str) -> str | None:
    if set(entry) & set(",;\t\n"):
        return "has a comma, a semicolon, a tab or a line break. Give each word its own line"
    if len(entry) > MAX_ENTRY_LENGTH or len(letters := _letters_of(entry)) > MAX_ENTRY_LENGTH:
        return f"is over {MAX_ENTRY_LENGTH} characters"
    if set(map(unicodedata.category, entry)) & {"Cc", "Cs"}:
        return "has a control character"
    if "*" in entry.strip("*"):
        return "has a star inside it. A star goes only at the start or the end of a word"
    return None if letters else "has no letter, digit or emoji"


def _letters_of(entry: str) -> list[str]:
    """A name need not have an entry's spaces and punctuation, except what stands for a letter."""
    plain = (each.plain for each in characters_of(entry))
    return [each for each in plain if each in "@!" or unicodedata.category(each)[0] not in "PZ"]


class _Step(NamedTuple):
    """One character of a name."""

    readings: Iterable[str]
    repeats: Iterable[str]  # the letters that it may be one more of
    can_skip: bool
    starts_word: bool
    ends_word: bool
    parts_words: bool  # it is between two long words, as in "Chris Hill"


class WordList:
    def __init__(self, entries: Sequence[str]) -> None:
        self.entries = entries
        self._bits_of: dict[str, int] = defaultdict(int)
        self._entry_ending_at: dict[int, str] = {}
        self._starts = self._open_starts = self._ends = self._open_ends = 0
        first = 0
        for entry in entries:
            letters = _letters_of(entry)
            last = first + len(letters) - 1
            for bit, letter in enumerate(letters, first):
                self._bits_of[letter] |= 1 << bit
            self._starts |= 1 << first
            self._ends |= 1 << last
            self._open_starts |= entry.startswith("*") << first
            self._open_ends |= entry.endswith("*") << last
            self._entry_ending_at[last] = entry
            first = last + 2  # an unused bit keeps a match from running on into the next entry

    def found_in(self, name: str) -> str | None:
        """The entry that forbids a name, which must have passed `checked_name`."""
        from_start = from_inside = 0  # the matches that began with a word, and those within one
        for step in _steps(characters_of(name)):
            read, repeated = self._bits(step.readings), self._bits(step.repeats)
            starts = self._starts if step.starts_word else 0
            next_start = (from_start << 1 | starts) & read | from_start & repeated
            next_inside = (from_inside << 1 | self._open_starts) & read | from_inside & repeated
            ends = self._ends if step.ends_word else self._open_ends
            if found := (next_start | next_inside) & ends:
                return self._entry_ending_at[found.bit_length() - 1]
            if step.can_skip:
                next_start |= from_start
                next_inside |= 0 if step.parts_words else from_inside
            from_start, from_inside = next_start, next_inside
        return None

    def _bits(self, letters: Iterable[str]) -> int:
        bits = 0
        for letter in letters:
            bits |= self._bits_of.get(letter, 0)
        return bits


def _steps(characters: list[Character]) -> Iterator[_Step]:
    runs = [(kind, list(run)) for kind, run in groupby(characters, _kind)]
    is_long = [False, *(kind == "letter" and len(run) > 2 for kind, run in runs), False]
    kinds = ["gap", *(kind for kind, _ in runs), "gap"]
    for index, (kind, run) in enumerate(runs):
        before, after = kinds[index], kinds[index + 2]
        # The digits in "Sam455" are a number, while those in "a55" and "b008" stand for letters.
        is_apart = after != "letter" and (before != "letter" or is_long[index])
        is_number = kind == "digit" and len(run) > 2 and is_apart
        starts_word, ends_word = before != "letter" or is_number, after != "letter"
        for at, character in enumerate(run):
            readings = [character.plain] if is_number else character.readings
            is_first, is_last = at == 0, at == len(run) - 1
            yield _Step(
                readings,
                # An l may stand for an i, but "Tilt" has no doubled i.
                repeats=[character.plain] if character.written in "IlvV" else readings,
                can_skip=kind == "gap",
                starts_word=starts_word if is_first else _parts(run[at - 1], character),
                ends_word=ends_word if is_last else _parts(character, run[at + 1]),
                parts_words=is_long[index] and is_long[index + 2],
            )


def _kind(character: Character) -> str:
    if character.written.isdigit():
        return "digit"
    is_boxed_letter = character.written.isupper()  # Unicode counts these as symbols
    return "letter" if is_letter(character.written) or is_boxed_letter else "gap"


def _parts(one: Character, following: Character) -> bool:
    """Whether a word may end between two characters of one kind, as it does in "BigAl"."""
    return _kind(one) == "gap" or (one.written.islower() and following.written.isupper())
