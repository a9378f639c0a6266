"""Forbidden words are found through disguises, and not in innocent names."""

# ruff: noqa: RUF001

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tenthousand.game.look_alikes import folded
from tenthousand.game.word_list import MAX_ENTRIES, WordList, checked_entries
from tenthousand.refusal import Refusal

DISGUISES = {
    "ass": ["ASS", "Big Ass", "BigAss", "ass69", "69ass", "a55", "@$$", "a.s.s", "aaasss", "Aß"],
    "*shit*": [
        *("Bullshitter", "ｓｈｉｔ", "𝐬𝐡𝐢𝐭", "ⓢⓗⓘⓣ", "🆂🅷🅸🆃", "🇸🇭🇮🇹", "ꜱʜɪᴛ", "şhït", "s̶h̶i̶t̶"),
        *("sh\u200bi\u00adt", "s\u3164hit", "S H I T", "xxs-h_i.txx", "s💩h💩i💩t", "sh\u0e34it"),
        *("ѕһіт", "ЅНІТ", "5h1t", "$h!+", "sh*t", "shlt", "shiiiit", "5 Н 1 í 7", "Mr Sh It"),
    ],
    "nazi": ["ΝΑΖΙ", "N4Z1", "nаzі"],
    "slut*": ["Slutty", "sIut", "s1vt", "Słut", "the_sluts"],
    "*hole": ["Arsehole", "H0LE!"],
    "two words": ["TwoWords", "two-words", "twowords"],
    "сука": ["СУКА", "cyka", "С у к а"],
    "пизда": ["ПИЗДА", "пи3да"],
    "1488": ["1488", "Bob 14/88", "Bob1488"],
    "*バカ*": ["大バカ者", "ﾊﾞｶ"],
    "🖕": ["🖕🏽", "Hi 🖕"],
    "tit": ["T1T"],
    "कम": ["कम"],
    "*coon*": ["Cooon"],
    "b!tch": ["B!TCH"],
}
INNOCENT = [
    *("Cassie", "Bass", "Assad", "Cl@ss", "As", "Jonas S", "Sam 455", "Sam455", "Chris Hitchens"),
    *("Nazir", "Aslut", "Holes", "Two", "Сукачёв", "114880", "ハカ", "Tilt", "Title", "काम"),
    *("Connor", "Shift", "Btch", "👍"),
]
WORDS = WordList(checked_entries(DISGUISES))


def test_each_disguise_is_seen_through():
    expected = {name: entry for entry, names in DISGUISES.items() for name in names}
    assert {name: WORDS.found_in(name) for name in expected} == expected


def test_innocent_names_are_allowed():
    assert [name for name in INNOCENT if WORDS.found_in(name)] == []
    assert WordList([]).found_in("Ana") is None


def test_a_match_does_not_run_on_from_one_entry_into_the_next():
    assert WordList(["ab", "cd"]).found_in("abcd") is None


@given(st.text(max_size=40))
def test_any_entry_that_is_accepted_forbids_itself(line):
    try:
        entries = checked_entries([line])
    except Refusal:
        return
    assert [WordList([entry]).found_in(entry) for entry in entries] == entries


def test_a_list_is_tidied():
    lines = [" one\r", "", "\t", "two \u00a0words", "one", "# A note, too", "*x*"]
    assert checked_entries(lines) == ["one", "two words", "*x*"]


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["ok", "", "**"], "Line 3 has no letter"),
        (["\u200b"], "Line 1 has no letter"),
        (["f*ck"], "star inside"),
        (["one, two"], "its own line"),
        (["one\ntwo"], "line break"),
        (["a\0"], "control character"),
        (["a\ud800"], "control character"),
        (["a" * 41], "over 40"),
        (["\ufdfa" * 3], "over 40"),
        ([f"w{n}" for n in range(MAX_ENTRIES + 1)], "3,000 words"),
        ([f"{n:040}" for n in range(1_001)], "40,000 bytes"),
    ],
)
def test_a_bad_list_is_refused_with_the_cause(lines, cause):
    with pytest.raises(Refusal, match=cause):
        checked_entries(lines)


def test_folding_gives_a_name_and_its_disguises_one_spelling():
    assert len({folded(name) for name in ("Villain", "V1LL41N", "v.í.l.а.і.n", "vilain")}) == 1
    assert folded("Ana") != folded("Ava")
    assert folded("🎲") == ""
