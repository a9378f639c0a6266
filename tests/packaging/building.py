"""Build an sdist or a wheel, with no package index."""

import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).parents[2]


def build(source, target, into):
    command = [sys.executable, "-m", "hatchling", "build", "--target", target, "--directory", into]
    subprocess.run(command, cwd=source, check=True)
    (built,) = into.iterdir()
    return built
