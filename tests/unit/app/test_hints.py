"""No hint is given without its event, and no event is logged without a hint."""

import json
from types import SimpleNamespace

import msgspec
import pytest
from nats.errors import NoRespondersError

from tenthousand.app.hints import Hints
from tenthousand.app.tables import Tables
from tenthousand.bus import bot_workers
from tenthousand.bus.messages import CheckHint, LogHint, Update, encode
from tenthousand.bus.questions import Answered, advice_decoder, pack
from tenthousand.refusal import too_busy
from tests.support.games import solo
from tests.support.memory import refusal_code


class Bots:
    """Stands in for NATS. It gives each of `answers` in turn, and None is no responder."""

    is_connected = True

    def __init__(self):
        self.questions = []
        self.answers = [Answered(pack({"best": "bank"}))]

    async def request(self, _subject, question, _timeout_s):
        self.questions.append(advice_decoder.decode(question))
        if (answer := self.answers.pop(0)) is None:
            raise NoRespondersError
        return SimpleNamespace(data=encode(answer))


@pytest.fixture
def bots():
    return Bots()


@pytest.fixture
def hints(bots, store, clock, owners):
    return Hints(bots, owners, Tables(store, clock, owners))


@pytest.fixture
def decision(store, owners):
    game = store.games["example"] = solo()
    while game.state.bot_to_move:
        game.roll("2 2 3 3 4 6")
    game.roll("1 1 5 2 3 4")
    owners.update = Update("example", game.state.seq, [], msgspec.json.encode(game.view))
    return game.state.decision


async def test_a_hint_outlasts_a_bot_workers_restart_and_is_logged_once(
    hints, bots, owners, decision, monkeypatch
):
    monkeypatch.setattr(bot_workers, "RETRY_S", 0)
    bots.answers.insert(0, None)
    assert json.loads(await hints.hint("example", "A", None)) == {"best": "bank"}
    assert [question.decision for question in bots.questions] == [decision, decision]
    assert owners.asked == [CheckHint("example", "A", None), LogHint("example", "A", decision)]


async def test_a_hint_that_cannot_be_logged_is_not_given(hints, owners, decision):
    owners.refuse[LogHint] = "stale"
    assert await refusal_code(hints.hint("example", "A", decision)) == "stale"


async def test_a_hint_that_cannot_be_computed_is_not_logged(hints, bots, owners, decision):
    bots.answers = [Answered(problem=too_busy().problem)]
    assert await refusal_code(hints.hint("example", "A", decision)) == "unavailable"
    assert owners.asked == [CheckHint("example", "A", decision)]


async def test_a_request_that_is_refused_never_reaches_the_bots(hints, bots, owners, decision):
    owners.refuse[CheckHint] = "stale"
    position = {"preset": "solo", "rules": None, "totals": (0, 0), "at_stake": 0}
    refused = [
        (hints.hint("example", "A", decision - 1), "stale"),
        (hints.hint("no.such.*", "A", decision), "not_found"),
        (hints.review("example"), "wrong_phase"),
        (hints.advice(**position, dice=(2, 2, 3, 3, 4, 6), level=None), "invalid"),
        (hints.advice(**position, dice=(1, 2, 3, 3, 4, 6), level="genius"), "invalid"),
    ]
    assert [await refusal_code(work) for work, _ in refused] == [code for _, code in refused]
    assert bots.questions == []
