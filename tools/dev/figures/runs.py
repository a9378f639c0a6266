"""Run `tenk bench` and the peers' harness, each of which prints one line of JSON."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[3]
PEERS = ROOT / "tools" / "dev" / "peers"

Result = dict[str, Any]


def bench(tables: int, seconds: int, *more: object) -> Result:
    options = ["--tables", tables, "--seconds", seconds, *more, "--json"]
    return _run([sys.executable, "-m", "tenthousand_cli", "bench", *options], ROOT)


def peer(name: str, tables: int, seconds: int) -> Result:
    if not (PEERS / "node_modules").is_dir():
        subprocess.run(["npm", "install", "--silent"], cwd=PEERS, check=True)
    return _run(["node", "run.js", name, tables, seconds], PEERS)


def _run(command: list[object], folder: Path) -> Result:
    done = subprocess.run(list(map(str, command)), cwd=folder, stdout=subprocess.PIPE, text=True)
    print(done.stdout, end="", file=sys.stderr, flush=True)
    done.check_returncode()
    result: Result = json.loads(done.stdout)
    return result
