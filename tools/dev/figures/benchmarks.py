"""Run `tenk bench` and the peers' harness, each of which prints one line of JSON."""

import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from statistics import median
from typing import Any

ROOT = Path(__file__).parents[3]
PEERS = ROOT / "tools" / "dev" / "peers"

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

Result = dict[str, Any]


def compare() -> str:
    """Compare the service with its peers. Runs alternate, since a machine's speed drifts."""
    results: dict[tuple[str, int], list[Result]] = defaultdict(list)
    for _ in range(ROUNDS):
        for name, tables in RUNS:
            result = bench(tables, SECONDS) if name == OURS else _peer(name, tables, SECONDS)
            results[name, tables].append(result)
    lines = [f"Medians of {ROUNDS}: tables, {', '.join(COLUMNS)}"]
    for (name, tables), runs in results.items():
        medians = "".join(f"{median(run[key] for run in runs):10,g}" for key in COLUMNS)
        lines.append(f"{name:14}{tables:5}{medians}")
    return "\n".join(lines)


def bench(tables: int, seconds: int, *more: object) -> Result:
    options = ["--tables", tables, "--seconds", seconds, *more, "--json"]
    return _run([sys.executable, "-m", "tenthousand_cli", "bench", *options], ROOT)


def _peer(name: str, tables: int, seconds: int) -> Result:
    if not (PEERS / "node_modules").is_dir():
        subprocess.run(["npm", "install", "--silent"], cwd=PEERS, check=True)
    return _run(["node", "run.js", name, tables, seconds], PEERS)


def _run(command: list[object], folder: Path) -> Result:
    done = subprocess.run(list(map(str, command)), cwd=folder, stdout=subprocess.PIPE, text=True)
    print(done.stdout, end="", file=sys.stderr, flush=True)
    done.check_returncode()
    result: Result = json.loads(done.stdout)
    return result
