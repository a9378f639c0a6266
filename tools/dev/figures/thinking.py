"""How long Expert takes to decide, and to review, over whole games of `classic`."""

import time
from statistics import median, quantiles

from figures.games import play
from tenthousand.solved.files import SHIPPED, read_folder
from tenthousand.strategy.expert import Expert
from tenthousand.strategy.position import Choice, Position
from tenthousand.strategy.review import Reviewer

GAMES = 30


def measure() -> str:
    return "\n".join(["Milliseconds: the median, and the 99th percentile", *map(_row, (2, 4, 6))])


def _row(seats: int) -> str:
    expert, reviewing = (Expert(read_folder(SHIPPED)) for _ in range(2))
    decisions: list[float] = []
    firsts: list[float] = []
    reviews: list[float] = []

    def timed(position: Position) -> Choice:
        began_s = time.perf_counter()
        choice = expert(position)
        for times_ms in (decisions,) if position.at_stake else (decisions, firsts):
            times_ms += [1000 * (time.perf_counter() - began_s)] * bool(position.dice)
        return choice

    for number in range(GAMES):
        log = play(timed, "expert", seats=seats, number=number)
        began_s = time.perf_counter()
        reviewer = Reviewer(reviewing, log)
        list(reviewer.turns())
        reviewer.report()
        reviews.append(1000 * (time.perf_counter() - began_s))
    times = f"a decision {_spread(decisions)}; a turn's first {_spread(firsts)}"
    return f"  {seats} seats: {times}; a review {median(reviews):.0f}"


def _spread(times_ms: list[float]) -> str:
    return f"{median(times_ms):.2f}, {quantiles(times_ms, n=100)[-1]:.2f}"
