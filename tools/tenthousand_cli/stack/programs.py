"""Find Postgres and nats-server, which are often installed off the PATH."""

import os
import re
import shutil
from collections.abc import Iterator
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
    """Where packages are unpacked. Root's go where the user that runs Postgres can read them."""
    if os.geteuid() == 0:
        return Path("/var/cache/tenthousand/programs")
    return user_cache_path("tenthousand") / "programs"


def missing_programs() -> list[str]:
    found = {POSTGRES: next(_postgres_folders(), None), NATS: next(_nats_servers(), None)}
    return [name for name, path in found.items() if path is None]


def cannot_find(missing: list[str]) -> str:
    names = " and ".join(WHAT_TO_INSTALL[name] for name in missing)
    where = " in TENK_PROGRAMS_PATH" if "TENK_PROGRAMS_PATH" in os.environ else ""
    return f"Cannot find {names}{where}."


def find_programs(postgres_version: str | None = None) -> Programs:
    """`postgres_version` is that of an existing cluster, which no other version can open."""
    if missing := missing_programs():
        raise Fault(f"{cannot_find(missing)} Run `tenk setup`, or install from your packages.")
    folders = list(_postgres_folders())
    fitting = (folder for folder in folders if str(_version_in(folder)) == postgres_version)
    return Programs(next(fitting, folders[0]), next(_nats_servers()))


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


def _postgres_folders() -> Iterator[Path]:
    for folder in _folders("postgres", _POSTGRES_FOLDERS):
        if all(os.access(folder / name, os.X_OK) for name in ("postgres", "initdb")):
            yield folder


def _nats_servers() -> Iterator[Path]:
    for folder in _folders(NATS, _NATS_FOLDERS):
        if os.access(folder / NATS, os.X_OK):
            yield folder / NATS


def _folders(program: str, patterns: tuple[str, ...]) -> Iterator[Path]:
    only = os.environ.get("TENK_PROGRAMS_PATH")
    if found := shutil.which(program, path=only):
        yield Path(found).resolve().parent
    if only is None:
        for root in (Path("/"), unpacked_root()):
            for pattern in patterns:
                yield from sorted(root.glob(pattern), key=_version_in, reverse=True)


def _version_in(folder: Path) -> int:
    match = re.search(r"\d+", folder.parent.name)
    return int(match[0]) if match else 0
