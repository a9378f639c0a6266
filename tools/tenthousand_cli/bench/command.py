"""The command's options."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

Tables = Annotated[int, Parameter(validator=validators.Number(gte=0, lte=20_000))]
Seconds = Annotated[int, Parameter(validator=validators.Number(gte=1, lte=3_600))]
# A roll leaves a player at least 20 s.
ThinkMs = Annotated[int, Parameter(validator=validators.Number(gte=0, lte=15_000))]
Watchers = Annotated[int, Parameter(validator=validators.Number(gte=0, lte=10_000))]


def bench(
    *,
    tables: Tables = 100,
    seconds: Seconds = 10,
    think_ms: ThinkMs = 0,
    bots: bool = False,
    watchers: Watchers = 0,
    url: str | None = None,
    data: Path | None = None,
    json: bool = False,
) -> None:
    """Start a private stack, play many tables on it, and report. Exit 1 if an event was lost.

    Parameters
    ----------
    tables
        How many play at once, with two people each. 0 measures an idle stack.
    seconds
        How long to measure, after the tables are seated and warm.
    think_ms
        The time between a table's moves. 0 is flat out.
    bots
        Seat Expert in place of each table's second person.
    watchers
        How many more sockets follow the first table.
    url
        Load your own deployment instead, which needs TENK_RATE_LIMITS=off. The games stay in it.
    data
        Keep the stack's data in this folder, and add to what an earlier run left there.
    json
        Print the report as one line of JSON.
    """
    from tenthousand_cli.bench.load import Load
    from tenthousand_cli.bench.run import run_bench

    run_bench(Load(tables, seconds, think_ms, bots, watchers), url=url, data=data, as_json=json)
