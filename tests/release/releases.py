"""Install a release from the git history, in a virtual environment of its own."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

# Add each new release here, by its version and commit.
RELEASES = {"0.1.0": "453d13a66d469d7b4f24533f212c31c5ddd81a97"}

PROJECT = Path(__file__).parents[2]


class Release(NamedTuple):
    environment: Path

    @property
    def python(self):
        return self.environment / "bin" / "python"

    @property
    def tenk(self):
        return self.environment / "bin" / "tenk"


def install(commit, folder):
    """The release's own pins choose the versions of its packages."""
    source, archive, environment = folder / "source", folder / "source.tar", folder / "venv"
    archived = subprocess.run(
        ["git", "archive", "--output", archive, commit], cwd=PROJECT, capture_output=True, text=True
    )
    if archived.returncode:
        pytest.fail(
            f"This test needs commit {commit} from the git history. "
            f"In a shallow clone, run `git fetch --unshallow`. git said: {archived.stderr}",
            pytrace=False,
        )
    source.mkdir()
    subprocess.run(["tar", "-xf", archive, "-C", source], check=True)
    subprocess.run(
        [
            find_uv(),
            "sync",
            "--no-dev",
            "--no-editable",
            "--compile-bytecode",
            "-p",
            sys.executable,
        ],
        cwd=source,
        env={**os.environ, "UV_PROJECT_ENVIRONMENT": str(environment)},
        check=True,
    )
    return Release(environment)


def find_uv():
    """The Makefile installs uv in ~/.local/bin, which may not be on the PATH."""
    return shutil.which("uv") or Path.home() / ".local/bin/uv"
