"""The review's sentences are true to its figures, and to who played."""

import hashlib
import re

import pytest

from tenthousand.bus.bots import play_reply
from tenthousand.game.commands import Join, Leave
from tenthousand.strategy.explanation import Explainer
from tenthousand.strategy.levels import move_of
from tenthousand.strategy.reports import Account, Decision, Moment
from tests.support.bots import EVERY_LEVEL, review_of
from tests.support.games import FARKLE, Game, classic


def finish(game, *levels):
    while turn := game.view.turn:
        game.move(move_of(EVERY_LEVEL[levels[turn.seat]], game.view))
    return review_of(game)


def verdict(luck, *mistakes, seats=2, result=0.0, reader=0):
    """Seat 0's verdict. A mistake is its seat, its `by`, and what it did to seat 0's chance."""
    chances, decisions = [0.5], []
    for seat, by, change in mistakes:
        chances += [0.5 + change, 0.5]  # the dice then undo it
        move = None if by is None else "a move"
        seq, size = len(chances) - 1, abs(change)
        decisions.append(Decision(seq, 0, seat, by, 1, (), 0, (), move, move, size, exact=True))
    error = -sum(change for seat, _, change in mistakes if seat == 0)
    gifts = sum(change for seat, _, change in mistakes if seat != 0)
    accounts = [Account(0, 1 / seats, luck, 0, error, gifts, result)]
    accounts += [Account(seat, 1 / seats) for seat in range(1, seats)]
    moments = [Moment(n, [chance] * seats, exact=True) for n, chance in enumerate(chances, 1)]
    log = Game(people="ABCDEF"[:seats]).log
    return Explainer(log, accounts, decisions, moments).explain(reader).verdict


def mine(cost):
    return 0, "person", -cost


def theirs(gift, seat=1):
    return seat, "person", gift


BAD_LUCK, GOOD_LUCK = "bad luck with the dice", "good luck with the dice"


@pytest.mark.parametrize(
    ("luck", "mistakes", "words"),
    [
        (-0.48, [mine(0.02)], f"because of {BAD_LUCK}"),
        (
            -1.212,
            [mine(0.302), *[theirs(0.348)] * 3],
            f"because of {BAD_LUCK}, despite {{1}}'s mistakes",
        ),
        (-0.5, [mine(0.3), theirs(0.3)], f"because of {BAD_LUCK}, as the mistakes evened out"),
        (
            -0.35,
            [mine(0.15)],
            f"mostly because of {BAD_LUCK}, and partly because of your own mistakes",
        ),
        (-0.24, [mine(0.26)], f"because of both your own mistakes and {BAD_LUCK}"),
        (0.2, [mine(0.35)] * 2, f"because of your own mistakes, despite {GOOD_LUCK}"),
        (0, [(0, None, -0.48), mine(0.02)], "because of your own timeout"),
        (0, [(0, "stand_in", -0.3), (0, "fallback", -0.2)], "because of mistakes by your stand-in"),
        (
            0,
            [mine(0.3), (0, "stand_in", -0.2)],
            "because of your own mistakes and mistakes by your stand-in",
        ),
    ],
)
def test_a_loss_is_put_down_to_its_causes_the_larger_first(luck, mistakes, words):
    assert verdict(luck, *mistakes) == f"You lost {words}."


def test_a_watcher_is_told_about_the_winner():
    said = verdict(0.8, mine(0.3), result=1, reader=None)
    assert said == f"{{0}} won thanks to {GOOD_LUCK}, despite their own mistakes."


def test_with_three_seats_gifts_have_several_givers_and_another_seats_mistake_can_hurt():
    said = verdict(0, theirs(0.33), theirs(0.33, seat=2), seats=3, result=1)
    assert said == "You won thanks to the others' mistakes."
    assert verdict(0, theirs(-0.33, seat=2), seats=3) == "You lost because of {2}'s mistakes."


def test_a_tie_claims_no_cause_that_it_does_not_have():
    assert verdict(0.02, result=0.5).startswith("You shared the win, and neither luck nor mistakes")
    assert verdict(-0.1, theirs(0.05), result=0.5) == f"You shared the win, despite {BAD_LUCK}."


def test_one_move_that_threw_the_game_away_is_named():
    game = classic(target=2_000)
    game.score(2_000)
    game.roll("1 1 1 1 5 5")
    game.bank("1 1 1")
    winner, loser = (seat.explanation for seat in review_of(game).seats)
    assert re.fullmatch(r"You won thanks to \{1\}'s mistake in turn \d\.", winner.verdict)
    assert re.fullmatch(r"You lost because of your own mistake in turn \d\.", loser.verdict)
    assert ([each.given_up for each in loser.mistakes], loser.advice) == ([1], "")


@pytest.mark.parametrize("seats", [2, 3, 6])
def test_in_whole_games_the_first_cause_is_the_largest_figure(seats):
    levels = ["easy", "expert", "medium", "hard", "easy", "medium"][:seats]
    for n in range(4):
        seed = hashlib.sha256(bytes([n])).digest()
        review = finish(Game(bots=levels[1:], seed=seed, target=2_000).begin(), *levels)
        for seat in review.seats:
            said, towards = seat.explanation.verdict, 1 if seat.result else -1
            assert said.startswith("You won" if seat.result else "You lost")
            by_luck = towards * seat.luck > towards * (seat.gifts - seat.error)
            if "in turn" not in said:
                assert re.search("luck|mistakes", said)[0] == ("luck" if by_luck else "mistakes")
            assert ("bad luck" if seat.luck > 0 else "good luck") not in said
            assert {each.seat for each in seat.explanation.mistakes} <= {seat.seat}
        assert "your own" not in review.seats[1].explanation.verdict
        assert "as good as Expert's" in review.seats[1].explanation.advice


def test_a_person_is_not_praised_or_blamed_for_a_stand_ins_game():
    game = Game(people="AB").begin()
    game.send("A", Leave())
    review = finish(game, "medium", "expert")
    absent, other = (seat.explanation for seat in review.seats)
    assert review.seats[0].error > 0
    assert absent.verdict.startswith("A stand-in played your game, and ")
    assert absent.who_played == ["A stand-in made all your moves."]
    assert (absent.mistakes, absent.advice) == ([], "You never chose any dice in this game.")
    assert other.who_played == review.explanation.who_played == ["A stand-in made all {0}'s moves."]
    assert {each.by for each in review.explanation.mistakes} == {"stand_in"}


def test_timeouts_and_a_stand_ins_moves_are_counted_apart_from_a_persons_choices():
    game = classic(target=2_000)
    for _ in range(2):
        game.wait(60)
        game.roll(FARKLE)
    game.roll("1 1 1 5 5 2")
    game.bank("1 1 1")
    game.send("A", Join())
    game.roll(FARKLE)
    game.roll("1 1 1 1 1 1")
    game.bank("1 1 1 1")
    game.roll(FARKLE)
    said = review_of(game).seats[0].explanation
    assert said.who_played == [
        "A stand-in made 2 of your 4 moves.",
        "Time ran out in 2 of your turns.",
    ]
    assert [each.played.keep for each in said.mistakes] == [(1, 1, 1, 1)]
    assert said.advice == "Move before your time runs out."


def test_a_bots_fallback_moves_are_told():
    game = Game("solo", bots=["expert"], target=2_000).begin()
    while turn := game.view.turn:
        if turn.seat == 0:
            game.roll(FARKLE)
        else:
            outcome, _ = play_reply(game.state, "expert", b"", now_ms=game.now_ms, seed=game.seed)
            game.log, game.state = [*game.log, *outcome.events], outcome.state
    said = review_of(game).explanation
    assert said.verdict.startswith("A Medium bot played {1}'s game, and won")
    assert said.who_played == [
        "A Medium bot made all {1}'s moves, when that bot was late or broke a rule."
    ]
