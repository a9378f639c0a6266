"""The exact figures, from tables that are solved afresh."""

from collections.abc import Callable
from functools import partial

from figures import simple_game
from tenthousand.rules.ruleset import house_rules
from tenthousand.rules.scoring import ALL_DICE
from tenthousand.solved.files import SHIPPED, read_folder
from tenthousand.strategy.exact import player_for
from tenthousand.strategy.expert import Expert
from tenthousand.strategy.solver.duel import Duel
from tenthousand.strategy.solver.match import play_match
from tenthousand.strategy.solver.points import most_points
from tenthousand.strategy.solver.solve import solve
from tenthousand.strategy.solver.solved import Solved
from tenthousand.strategy.solver.terms import in_points, terms_of

MATCHES = (("medium", "easy"), ("hard", "medium"), ("expert", "hard"), ("expert", "easy"))


def figures(preset: str, matches: tuple[tuple[str, str], ...], **changes: int) -> str:
    rules = house_rules(preset, changes)
    terms = terms_of(rules)
    duel = Duel.under(terms)
    solved = Solved(terms, solve(duel))  # `Solved.afresh` would round the numbers
    (shipped,) = (table for table in read_folder(SHIPPED) if table.terms == terms)
    on_board, opening = (
        in_points(most_points(duel.throws, least).roll(0, ALL_DICE)) for least in (0, duel.opening)
    )
    rows = {
        "One to six dice farkle": " ".join(f"{chance:.6f}" for chance in duel.throws.farkle),
        "Most points in a turn": f"{on_board:.6f}",
        "The same, before the opening": f"{opening:.6f}",
        "The starter's win chance": f"{solved.starts[0, 0]:.9f}",
        "Most the shipped table is off": f"{abs(shipped.starts - solved.starts).max():.1e}",
    }
    expert = Expert([solved])
    for first, second in matches:
        players = (player_for(first, rules, expert), player_for(second, rules, expert))
        rows[f"{first} against {second}"] = f"{sum(play_match(duel, *players)) / 2:.6f}"
    heading = " ".join([preset, *(f"{name}={value}" for name, value in changes.items())])
    return heading + "\n" + "".join(f"  {name:32}{value}\n" for name, value in rows.items())


def cost(**changes: int) -> str:
    """What Expert loses by playing house rules on the nearest shipped table."""
    rules = house_rules("classic", changes)
    terms = terms_of(rules)
    duel, perfect = Duel.under(terms), player_for("expert", rules, Expert([Solved.afresh(terms)]))
    nearest = Expert(read_folder(SHIPPED))
    lines = [" ".join(f"{name}={value}".lower() for name, value in changes.items())]
    for level in ("expert", "hard"):
        wins = sum(play_match(duel, player_for(level, rules, nearest), perfect)) / 2
        lines.append(f"  {level:7}wins {wins:.6f} against an Expert that has these rules solved")
    return "\n".join(lines) + "\n"


JOBS: list[Callable[[], str]] = [
    partial(figures, "classic", MATCHES),
    partial(figures, "solo", MATCHES),
    partial(figures, "classic", (), opening=500),
    simple_game.figures,
]
HOUSE_RULES_JOBS: list[Callable[[], str]] = [
    partial(cost, target=15_000),
    partial(cost, target=5_000),
    partial(cost, target=5_000, two_triples=2_500, four_and_pair=True, must_roll_hot_dice=True),
    partial(cost, target=5_000, three_pairs=3_000, straight=3_000, two_triples=3_000),
    partial(cost, target=5_000, minimum_bank=350),
    partial(cost, target=5_000, minimum_bank=1_000, opening=2_000),
]
