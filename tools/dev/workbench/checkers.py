"""The programs with which the tests check `deploy/` and connecting to Postgres."""

import shutil
from pathlib import Path

from tenthousand.runtime.fault import Fault
from tenthousand_cli.stack import apt
from tenthousand_cli.stack.programs import libraries_in
from workbench.unpacking import folder_of, unpack

_PACKAGE_OF = {
    "promtool": "prometheus",
    "caddy": "caddy",
    "pgbouncer": "pgbouncer",
    "openssl": "openssl",
}


def find_checker(program: str) -> Path:
    if found := _found(program):
        return found
    raise Fault(f"Cannot find {program}. Run `make test`, which gets it. Or: {_by_hand(program)}")


def checker_environment(program: str) -> dict[str, str]:
    """An unpacked program needs the libraries that came with it."""
    libraries = libraries_in(folder_of(_PACKAGE_OF[program]))
    return {"LD_LIBRARY_PATH": ":".join(map(str, libraries))}


def get_checkers() -> None:
    for program, package in _PACKAGE_OF.items():
        if not _found(program) and apt.available() and not folder_of(package).exists():
            unpack(package)
        if not _found(program):
            raise Fault(_by_hand(program))


def _found(program: str) -> Path | None:
    unpacked = folder_of(_PACKAGE_OF[program])
    others = f"/usr/sbin:{unpacked}/usr/bin:{unpacked}/usr/sbin"
    path = shutil.which(program) or shutil.which(program, path=others)
    return Path(path) if path else None


def _by_hand(program: str) -> str:
    return f"Please install {_PACKAGE_OF[program]}, with {program} on your PATH."
