"""Compare the service with its peers. Runs alternate, since a machine's speed drifts."""

from collections import defaultdict
from statistics import median

from figures.runs import Result, bench, peer

ROUNDS = 3
SECONDS = 10
OURS = "tenk"
RUNS = [
    (OURS, 500),
    ("colyseus-pg", 500),
    ("colyseus-mem", 500),
    (OURS, 100),
    ("bgio-pg", 100),
    (OURS, 1),
    ("colyseus-pg", 1),
]
COLUMNS = ("cpu_us_per_move", "moves_per_s", "p50_ms", "p99_ms", "other_cores")


def measure() -> str:
    results: dict[tuple[str, int], list[Result]] = defaultdict(list)
    for _ in range(ROUNDS):
        for name, tables in RUNS:
            result = bench(tables, SECONDS) if name == OURS else peer(name, tables, SECONDS)
            results[name, tables].append(result)
    lines = [f"Medians of {ROUNDS}: tables, {', '.join(COLUMNS)}"]
    for (name, tables), runs in results.items():
        medians = "".join(f"{median(run[key] for run in runs):10,g}" for key in COLUMNS)
        lines.append(f"{name:14}{tables:5}{medians}")
    return "\n".join(lines)
