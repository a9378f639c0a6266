"""How fast `tenk audit verify` runs, and in how much memory, on files of two sizes."""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from figures.games import play
from tenthousand.game.chain import canonical
from tenthousand.strategy.levels import medium

SIZES = (1_000, 4_000)


def measure() -> str:
    lines, events, games = ["tenk audit verify, start-up included"], 0, 0
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "games.jsonl")
        for size in SIZES:
            with path.open("ab") as file:
                for number in range(games, size):
                    log = play(medium, "medium", seats=2, number=number)
                    file.writelines(canonical(event) + b"\n" for event in log)
                    events += len(log)
            games = size
            cpu_s, memory_mb = _verify(path)
            speed = f"{events / cpu_s:,.0f} events a CPU second"
            lines.append(f"  {games:,} games, {events:,} events: {speed}, {memory_mb:.0f} MB")
    return "\n".join(lines)


def _verify(path: Path) -> tuple[float, float]:
    command = [sys.executable, "-m", "tenthousand_cli", "audit", "verify", str(path)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        watched, memory = psutil.Process(process.pid), 0
        with suppress(psutil.Error):
            while process.poll() is None:
                memory, times = max(memory, watched.memory_info().rss), watched.cpu_times()
                time.sleep(0.02)
    if process.returncode:
        sys.exit("The games did not verify.")
    return times.user + times.system, memory / 1e6
