"""Expert plays for the best chance of winning. A shared win counts as its share."""

from collections.abc import Sequence
from functools import lru_cache, partial
from weakref import WeakValueDictionary

import numpy as np

from tenthousand.rules.ruleset import Rules
from tenthousand.strategy.hard import hard, value_of
from tenthousand.strategy.levels import Level, easy, medium
from tenthousand.strategy.position import FIRST_ROLL, Choice, Position, best_of
from tenthousand.strategy.solver.chase import SAFE_LEAD
from tenthousand.strategy.solver.outlook import Outlook
from tenthousand.strategy.solver.solved import Solved
from tenthousand.strategy.solver.terms import RULE_SETS, Terms, steps, terms_of
from tenthousand.strategy.solver.throws import Floats, Ints
from tenthousand.strategy.solver.turn import NOT_ALLOWED, Plan, last_worth_rolling

# A turn's plan takes about 12 KB, and serves each of that turn's decisions.
PLANS = 1_024


class Expert:
    def __init__(self, tables: Sequence[Solved]) -> None:
        self._tables = tables
        # A rule set stays prepared for as long as any cache holds its outlook.
        self._prepared: WeakValueDictionary[Terms, Outlook] = WeakValueDictionary()
        self._outlooks = lru_cache(RULE_SETS)(self._outlook)
        self._plans = lru_cache(PLANS)(self._plan)

    def __call__(self, position: Position) -> Choice:
        if not position.dice:
            return FIRST_ROLL
        return best_of(position.choices(), partial(self.win_chance, position))

    def with_own_caches(self) -> "Expert":
        """An Expert that shares this one's prepared rule sets, and can evict none of them."""
        other = Expert(self._tables)
        other._prepared = self._prepared
        return other

    def is_prepared(self, rules: Rules) -> bool:
        return terms_of(rules) in self._prepared

    def outlook(self, rules: Rules) -> Outlook:
        """This prepares the rules if they are new, which takes as long as several turns' plans."""
        return self._outlooks(terms_of(rules))

    def plan(self, position: Position) -> Plan:
        totals, least_bank = tuple(map(steps, position.totals)), steps(position.least_bank)
        return self._plans(terms_of(position.rules), totals, least_bank, position.still_to_play)

    def win_chance(self, position: Position, choice: Choice) -> float:
        """The mover's win chance after this choice, if everyone plays their best from then on."""
        return min(1, max(0.0, value_of(self.plan(position), choice)))

    def is_exact(self, position: Position) -> bool:
        """Whether the mover's win chances here are exact, and not estimates."""
        if position.still_to_play is not None:
            return position.still_to_play <= 1
        totals = [steps(total) for total in position.totals]
        return len(totals) == 2 and self.outlook(position.rules).covers(totals)

    def _outlook(self, terms: Terms) -> Outlook:
        outlook = self._prepared[terms] = self._prepared.get(terms) or Outlook(terms, self._tables)
        return outlook

    def _plan(
        self, terms: Terms, totals: tuple[int, ...], least_bank: int, to_play: int | None
    ) -> Plan:
        outlook, mine, others = self._outlooks(terms), totals[0], totals[1:]

        def ending_with(stakes: Ints) -> Floats:
            if to_play is None:
                return outlook.before_final_round(mine + stakes, others)
            return outlook.in_final_round(mine + stakes, others, to_play)

        def bank(stakes: Ints) -> Floats:
            return np.where(stakes < least_bank, NOT_ALLOWED, ending_with(stakes))

        throws, farkle = outlook.duel.throws, float(ending_with(np.array([0]))[0])
        until_safe = np.arange(max(outlook.duel.target, *others) + SAFE_LEAD - mine)
        return Plan(throws, bank, farkle, last_worth_rolling(throws, bank(until_safe), farkle))


def every_level(expert: Expert) -> dict[str, Level]:
    return {"easy": easy, "medium": medium, "hard": hard, "expert": expert}
