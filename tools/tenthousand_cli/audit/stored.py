"""`tenk audit store` and `tenk admin rebuild`. Each returns its exit status."""

from tenthousand.app.store_audit import Report, StoreAudit
from tenthousand.runtime.clock import system_clock
from tenthousand_cli.connections import operators_database
from tenthousand_cli.output import counted, print_json, printable, progress_bar


async def check_store(*, as_json: bool) -> int:
    async with operators_database() as database:
        audit = StoreAudit(database, system_clock)
        with progress_bar("Verifying", await audit.count_games()) as advance:
            report = await audit.verify(advance)
    verdict = f"{report.problem_count:,} problems" if report.problems else "all is sound"
    summary = f"{counted(report.games, 'game')} and {report.events:,} events: {verdict}."
    return _print(report, summary, as_json=as_json)


async def rebuild(*, as_json: bool) -> int:
    async with operators_database() as database:
        audit = StoreAudit(database, system_clock)
        with progress_bar("Rebuilding", await audit.count_games()) as advance:
            report = await audit.rebuild(advance)
    rows = ", ".join(f"{count:,} in {name}" for name, count in report.mended.items()) or "none"
    summary = f"{counted(report.games, 'game')} read. Rows mended: {rows}."
    return _print(report, summary, as_json=as_json)


def _print(report: Report, summary: str, *, as_json: bool) -> int:
    if as_json:
        print_json(report)
    else:
        for problem in report.problems:
            seq = f", seq {problem.seq}" if problem.seq else ""
            where = f"Table {problem.table}{seq}: " if problem.table else ""
            print(printable(where + problem.detail))
        print(summary)
    return 1 if report.problems else 0
