"""Find Postgres and nats-server, which are often installed off the PATH."""

import os
import re
import shutil
import subprocess
from itertools import product
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_cache_path

from tenthousand.runtime.fault import Fault

POSTGRES = "Postgres"
NATS = "nats-server"
WHAT_TO_INSTALL = {POSTGRES: "Postgres 14 or later", NATS: "nats-server 2.9.10 or later"}

_POSTGRES_FOLDERS = (
    "usr/lib/postgresql/*/bin",
    "usr/pgsql-*/bin",
    "opt/homebrew/opt/postgresql*/bin",
    "usr/local/opt/postgresql*/bin",
    "home/linuxbrew/.linuxbrew/opt/postgresql*/bin",
)
_NATS_FOLDERS = ("usr/sbin", "usr/bin", "usr/local/sbin", "usr/local/bin", "opt/homebrew/bin")


class Programs(NamedTuple):
    postgres: Path  # the folder of `postgres` and `initdb`
    nats: Path


def unpacked_root() -> Path:
    """Where packages are unpacked. For root, it is a folder that the Postgres user can read."""
    if os.geteuid() == 0:
        return Path("/var/cache/tenthousand/programs")
    return user_cache_path("tenthousand") / "programs"


def missing_programs() -> list[str]:
    return [server for server, folders in _server_folders().items() if not folders]


def cannot_find(missing: list[str]) -> str:
    names = " and ".join(WHAT_TO_INSTALL[name] for name in missing)
    where = " in TENK_PROGRAMS_PATH" if "TENK_PROGRAMS_PATH" in os.environ else ""
    return f"Cannot find {names}{where}."


def find_programs(postgres_version: str | None = None) -> Programs:
    """`postgres_version` is that of an existing data folder, which no other version can open."""
    if missing := missing_programs():
        raise Fault(f"{cannot_find(missing)} Run `tenk setup`, or install from your packages.")
    folders = _server_folders()
    postgres = folders[POSTGRES][0]
    if postgres_version is not None:
        postgres = _folder_of_version(postgres_version, folders[POSTGRES])
    return Programs(postgres, folders[NATS][0] / NATS)


def major_version(folder: Path) -> str | None:
    """The version of the Postgres in this folder, or None if it does not run."""
    command, environment = [str(folder / "postgres"), "--version"], environment_for(folder)
    try:
        output = subprocess.check_output(command, env=environment, stderr=subprocess.DEVNULL)
    except (OSError, subprocess.CalledProcessError):
        return None
    number = re.search(r"\d+", output.decode())
    return number[0] if number else None


def _folder_of_version(wanted: str, folders: list[Path]) -> Path:
    others = []
    for folder in folders:
        version = major_version(folder)
        if version == wanted:
            return folder
        others.append(f"Postgres {version or 'that does not run'} in {folder}")
    raise Fault(
        f"The data folder needs Postgres {wanted}, but there is only {' and '.join(others)}. "
        f"Install Postgres {wanted} too. To upgrade the folder after that, "
        'see "A new version of Postgres" in docs/installing.md.'
    )


def environment_for(program: Path) -> dict[str, str]:
    """A server's whole environment. An unpacked program needs the libraries that came with it."""
    environment = {"PATH": os.defpath, "LC_ALL": "C"}
    root = unpacked_root()
    if program.is_relative_to(root):
        libraries = [*libraries_in(root), root / "usr/lib"]
        environment["LD_LIBRARY_PATH"] = os.pathsep.join(map(str, libraries))
    return environment


def libraries_in(root: Path) -> list[Path]:
    """The folders in which unpacked Debian packages keep their shared libraries."""
    return [*root.glob("usr/lib/*-linux-*"), *root.glob("lib/*-linux-*")]


def _server_folders() -> dict[str, list[Path]]:
    postgres = _folders_with(("postgres", "initdb"), _POSTGRES_FOLDERS)
    return {POSTGRES: postgres, NATS: _folders_with((NATS,), _NATS_FOLDERS)}


def _folders_with(programs: tuple[str, ...], patterns: tuple[str, ...]) -> list[Path]:
    """The folders that hold all of these programs: the PATH's, then the newest version's."""
    only = os.environ.get("TENK_PROGRAMS_PATH")
    on_path = os.get_exec_path() if only is None else only.split(os.pathsep)
    found = (shutil.which(programs[0], path=folder) for folder in on_path)
    folders = [Path(each).resolve().parent for each in found if each]
    if only is None:
        for root, pattern in product((Path("/"), unpacked_root()), patterns):
            folders += sorted(root.glob(pattern), key=_version_in, reverse=True)
    folders = list(dict.fromkeys(folders))
    return [each for each in folders if all(os.access(each / name, os.X_OK) for name in programs)]


def _version_in(folder: Path) -> int:
    match = re.search(r"\d+", folder.parent.name)
    return int(match[0]) if match else 0
