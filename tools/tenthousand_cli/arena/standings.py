"""Win rates and their intervals."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import sqrt
from statistics import NormalDist, fmean, variance

from msgspec import Struct

from tenthousand_cli.arena.games import Deal

CONFIDENCE = 0.95


class Standing(Struct, frozen=True):
    bot: str
    seats: int
    win_rate: float  # of one seat; a shared win counts as a fraction
    low: float
    high: float
    fallbacks: int = 0
    first_reason: str | None = None


class Gap(Struct, frozen=True):
    """How far a bot is ahead of the next."""

    ahead: str
    behind: str
    gap: float
    low: float
    high: float


def rank(bots: Sequence[str], deals: Iterable[Deal]) -> tuple[list[Standing], list[Gap]]:
    wins: dict[str, list[float]] = {bot: [] for bot in bots}
    fallbacks: Counter[str] = Counter()
    reasons: dict[str, str] = {}
    for deal in deals:
        fallbacks += deal.fallbacks
        reasons = deal.first_reasons | reasons
        for bot, share in deal.wins.items():
            wins[bot].append(share)
    ranked = sorted(wins, key=lambda bot: -fmean(wins[bot]))
    most = {bot: 1 / bots.count(bot) for bot in ranked}
    standings = [
        Standing(
            bot, bots.count(bot), *_mean(wins[bot], 0, most[bot]), fallbacks[bot], reasons.get(bot)
        )
        for bot in ranked
    ]
    gaps = []
    for ahead, behind in pairwise(ranked):
        leads = [a - b for a, b in zip(wins[ahead], wins[behind], strict=True)]
        gaps.append(Gap(ahead, behind, *_mean(leads, -most[behind], most[ahead])))
    return standings, gaps


def _mean(samples: list[float], least: float, most: float) -> tuple[float, float, float]:
    """The mean and its confidence interval. A sample is a whole deal, whose games share dice."""
    mean = fmean(samples)
    # Adding both extremes to the variance stops a short or one-sided run from claiming certainty.
    error = sqrt(variance([*samples, least, most]) / len(samples))
    margin = NormalDist().inv_cdf((1 + CONFIDENCE) / 2) * error
    return mean, max(least, mean - margin), min(most, mean + margin)
