"""How a name can be read once case, accents and look-alike characters are set aside.

A character can stand for several letters: 1 is an i or an l, and a Greek nu is an n as a capital
but a v in lower case. No one folded spelling can keep them all, so `characters_of` gives every
reading of each character.
"""

import unicodedata
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

import regex
from disarm import normalize_confusables

_INVISIBLE = regex.compile(r"[\p{Default_Ignorable_Code_Point}\p{Cf}]")
# In other scripts a mark can be a vowel, and in Japanese it makes another consonant.
_ACCENTS = regex.compile(
    r"(?<=[\p{Latin}\p{Greek}\p{Cyrillic}\p{Hebrew}\p{Arabic}\p{Common}])\p{M}+"
    r"|(?![\u3099\u309a])\p{Inherited}"
)
_FLAG_LETTERS = {0x1F1E6 + index: ord("a") + index for index in range(26)}
# The letters that people type these for, the usual one first. Unicode has no data on this.
_TYPED_FOR = {
    "0": "o", "1": "il", "2": "z", "3": "e", "4": "a", "5": "s", "6": "gb", "7": "t", "8": "b",
    "9": "g", "@": "a", "$": "s", "!": "il", "¡": "i", "|": "il", "+": "t", "(": "c", "<": "c",
    "£": "le", "*": "aeiou", "I": "l", "l": "i", "v": "u", "V": "u",
}  # fmt: skip


class Character(NamedTuple):
    written: str  # without its accents
    plain: str  # the same for both cases of a letter, and for letters that look alike
    readings: frozenset[str]  # `plain`, and whatever else it may stand for


def characters_of(text: str) -> list[Character]:
    """The caller bounds the text's length, since normalising many accents takes quadratic time."""
    decomposed = unicodedata.normalize("NFKD", _INVISIBLE.sub("", text))
    bare = unicodedata.normalize("NFC", _ACCENTS.sub("", decomposed)).translate(_FLAG_LETTERS)
    return [character for written in bare for character in _read(written)]


def is_letter(character: str) -> bool:
    return unicodedata.category(character)[0] in "LM"


def folded(name: str) -> str:
    """One spelling for a name and its usual disguises. It is empty for a name of only emoji."""
    plain = (each.plain for each in characters_of(name))
    letters = (_TYPED_FOR.get(each, each)[0].replace("l", "i") for each in plain)
    return "".join(each for each, _ in groupby(filter(str.isalnum, letters)))


@lru_cache(maxsize=8_192)
def _read(written: str) -> tuple[Character, ...]:
    if len(lower := written.casefold()) > 1:  # such as the German sharp s
        return tuple(character for each in lower for character in _read(each))
    plain, as_written = _look_alike(lower), _look_alike(written)
    readings = {plain, as_written, *_TYPED_FOR.get(written, "")}
    if written == "3":
        readings.add("\N{CYRILLIC SMALL LETTER ZE}")
    return (Character(written, plain, frozenset(readings)),)


def _look_alike(character: str) -> str:
    """The Latin letter or the digit that Unicode's confusables data gives, in lower case."""
    alike = character if character.isascii() else normalize_confusables(character)
    return (alike if len(alike) == 1 else character).casefold()
