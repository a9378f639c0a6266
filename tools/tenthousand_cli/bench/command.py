"""The `tenk bench` command. It does its own imports, to keep start-up fast."""

from pathlib import Path

from tenthousand_cli.bench.load import Load

DEFAULT = Load()


def bench(
    *, load: Load = DEFAULT, url: str | None = None, data: Path | None = None, json: bool = False
) -> None:
    """Start a private stack, play many tables on it, and report. Exit 1 if an event was lost.

    Parameters
    ----------
    url
        Load your own deployment instead, which needs TENK_RATE_LIMITS=off. The games stay in it.
    data
        Keep the stack's data in this folder, and add to what an earlier run left there.
    json
        Print the report as one line of JSON.
    """
    from tenthousand_cli.bench.run import run_bench

    run_bench(load, url=url, data=data, as_json=json)
