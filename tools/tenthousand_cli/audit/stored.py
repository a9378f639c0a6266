"""`tenk audit store` and `tenk admin rebuild`: every game in the database."""

from collections import Counter

import msgspec

from tenthousand.audit.verifier import Verifier
from tenthousand.game.events import FORMAT
from tenthousand.game.state import State
from tenthousand.runtime.clock import system_clock
from tenthousand.store import projections
from tenthousand.store.database import Database
from tenthousand.store.projections import Stored
from tenthousand_cli.output import counted, print_json, printable, progress_bar

MOST_PROBLEMS_LISTED = 1_000
MOST_REWRITES = 5


class Problem(msgspec.Struct, frozen=True):
    table: str | None
    seq: int | None
    detail: str


class Outcome(msgspec.Struct):
    games: int = 0
    events: int = 0
    problem_count: int = 0
    problems: list[Problem] = []

    def add(self, problem: Problem) -> None:
        self.problem_count += 1
        self.problems += [problem] * (len(self.problems) < MOST_PROBLEMS_LISTED)


async def check_store(database: Database, *, as_json: bool) -> int:
    outcome = Outcome()
    with progress_bar("Verifying", await projections.count_tables(database)) as advance:
        async for stored in projections.every_table(database):
            outcome.games, outcome.events = outcome.games + 1, outcome.events + len(stored.lines)
            found = _verified(stored, with_seed=True)
            if isinstance(found, Problem):
                outcome.add(found)
            elif wrong := projections.differences(stored, found, system_clock()):
                finding = f"Its row in {' and '.join(wrong)} disagrees with its log"
                outcome.add(Problem(stored.id, None, _to_rebuild(finding)))
            advance(1)
    for name, count in (await projections.strays(database)).items():
        outcome.add(Problem(None, None, _to_rebuild(f"{count:,} rows in {name} have no log")))
    verdict = f"{outcome.problem_count:,} problems" if outcome.problems else "all is sound"
    summary = f"{counted(outcome.games, 'game')} and {outcome.events:,} events: {verdict}."
    return _report(outcome, summary, msgspec.to_builtins(outcome) if as_json else None)


async def rebuild(database: Database, *, as_json: bool) -> int:
    outcome, mended = Outcome(), Counter[str]()
    with progress_bar("Rebuilding", await projections.count_tables(database)) as advance:
        async for stored in projections.every_table(database):
            outcome.games, outcome.events = outcome.games + 1, outcome.events + len(stored.lines)
            if problem := await _mend(database, stored, mended):
                outcome.add(problem)
            advance(1)
    mended.update(await projections.strays(database, remove=True))
    rows = ", ".join(f"{count:,} in {name}" for name, count in mended.items()) or "none"
    summary = f"{counted(outcome.games, 'game')} read. Rows mended: {rows}."
    document = {**msgspec.to_builtins(outcome), "mended": dict(mended)}
    return _report(outcome, summary, document if as_json else None)


async def _mend(database: Database, stored: Stored, mended: Counter[str]) -> Problem | None:
    """Its owner may write between the reading and the rewriting, so it is read until it agrees."""
    for _ in range(MOST_REWRITES):
        state = _verified(stored, with_seed=False)
        if isinstance(state, Problem):
            return state
        if not (wrong := projections.differences(stored, state, system_clock())):
            return None
        await projections.rewrite(database, state, wrong)
        mended.update(wrong)
        stored = await projections.one_table(database, stored.id)
    return Problem(stored.id, None, "It kept changing. Run this again.")


def _verified(stored: Stored, *, with_seed: bool) -> State | Problem:
    """With the stored seed, a game's dice are checked before it ends too."""
    verifier = Verifier(stored.id)
    for seq, line in enumerate(stored.lines, start=1):
        try:
            record = msgspec.json.decode(line, type=dict[str, object])
        except (msgspec.DecodeError, RecursionError):
            return Problem(stored.id, seq, "It is not a JSON object.")
        if seq == 1 and record.get("format") != FORMAT:
            return Problem(stored.id, seq, f"This release reads format {FORMAT} alone.")
        verifier.take(record)
    if with_seed and verifier.fault is None:
        if stored.seed is None:
            return Problem(stored.id, None, "Its seed is not stored.")
        verifier.reveal(stored.seed.hex())
    if verifier.fault is not None:
        return Problem(stored.id, *verifier.fault)
    assert verifier.state is not None
    return verifier.state


def _to_rebuild(finding: str) -> str:
    return f"{finding}. `tenk admin rebuild` mends that."


def _report(outcome: Outcome, summary: str, document: object) -> int:
    if document is not None:
        print_json(document)
    else:
        for table, seq, detail in map(msgspec.structs.astuple, outcome.problems):
            where = f"Table {table}{f', seq {seq}' if seq else ''}: " if table else ""
            print(printable(where + detail))
        print(summary)
    return 1 if outcome.problems else 0
