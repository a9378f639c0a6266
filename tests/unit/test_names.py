"""Which names are accepted, and the labels that tell seats apart."""

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tenthousand.game.identifiers import plain_code, read_code
from tenthousand.game.names import checked_name, labels_of
from tenthousand.game.view import view_of
from tenthousand.refusal import Refusal
from tests.support.games import Game

FAMILY = "\U0001f468\u200d\U0001f469\u200d\U0001f467\u200d\U0001f466"


def labels(*names, bots=()):
    return list(labels_of((*((name, None) for name in names), *((None, bot) for bot in bots))))


@pytest.mark.parametrize(
    "name", [f"Ada {FAMILY * 5}", "e\u0301" * 32, "\U0001f1f3\U0001f1ff" * 32, "कि" * 32, "x" * 32]
)
def test_a_name_is_counted_as_a_reader_sees_it(name):
    assert checked_name(name) == name


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("e\u0301" * 33, "1 to 32 characters"),
        ("x" * 16_000, "1 to 32 characters"),
        ("\u200b\ufe0f\u0301", "that can be seen"),
        (FAMILY * 21, "over 512 bytes"),
        ("e" + "\u0301" * 8_000, "over 512 bytes"),
    ],
    ids=lambda value: value[:20],
)
def test_a_refused_name_is_told_the_cause(name, cause):
    with pytest.raises(Refusal, match=cause):
        checked_name(name)


def test_the_first_of_like_names_stays_as_typed_and_no_number_is_used_twice():
    assert labels("Ada", "Ada", "Ada\u200b", "Ada 2") == ["Ada", "Ada 3", "Ada\u200b 4", "Ada 2"]
    assert labels("Zoé", "ZOE\u0301", "\uff3aoé") == ["Zoé", "ZOE\u0301 2", "\uff3aoé 3"]
    assert labels(None, "someone", bots=["easy"] * 2) == [
        *("Someone", "someone 2", "Easy bot", "Easy bot 2")
    ]


@pytest.mark.parametrize(
    "name",
    [
        "You",
        "_you_",
        "Y\u200bOU",
        "You 2",
        "Ana (you)",
        "Expert bot",
        "EXPERT\u00a0BOT 2",
        "Hardbot",
    ],
)
def test_no_person_reads_as_the_reader_or_as_a_bot(name):
    assert labels(name) == [f"Player “{name}”"]


def test_a_person_cannot_take_an_outside_bots_label_and_other_names_are_left_alone():
    assert labels("Carefulbot", bots=["careful"]) == ["Player “Carefulbot”", "Careful bot"]
    ordinary = ["Talbot", "Yousef", "Botha", "محمد", f"Ada {FAMILY}", "Nguyễn"]
    assert labels(*ordinary) == ordinary


def test_a_label_has_no_tall_stack_of_accents():
    assert labels("e" + "\u0301" * 200) == ["e" + "\u0301" * 4]


PARTS = st.sampled_from(
    ["Ada", "ada", " ", "2", "3", "\u200b", "You", "Easy", "bot", "Player “", "”"]
)


@given(st.lists(st.lists(PARTS, min_size=1, max_size=4).map("".join), max_size=4))
def test_no_two_labels_read_alike(names):
    found = labels(*names, bots=["easy", "easy"])
    plain = [unicodedata.normalize("NFKC", each).casefold() for each in found]
    assert len({"".join(each.replace("\u200b", "").split()) for each in plain}) == len(names) + 2
    assert found[-2:] == ["Easy bot", "Easy bot 2"]


def test_the_view_has_the_label_beside_the_name_as_typed():
    view = view_of(Game(people="ABC", bots=["easy"]).state, {"A": "You", "B": "Bo"}, 0)
    assert [(seat.name, seat.label) for seat in view.seats] == [
        *(("You", "Player “You”"), ("Easy bot", "Easy bot"), ("Bo", "Bo"), (None, "Someone"))
    ]


@pytest.mark.parametrize(
    "typed", ["\uff2b\uff17\uff31\uff0d\uff58\uff4d\uff14", "\u200eK⁷Q\u2060XM④"]
)
def test_a_code_is_read_in_any_unicode_form(typed):
    assert read_code(typed) == "K7QXM4"


def test_a_long_text_is_no_code_since_it_is_slow_to_normalise():
    assert plain_code("a" + "\u0301" * 4_000 + "\u0316" * 4_000) == ""
