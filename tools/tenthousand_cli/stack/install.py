"""Get any missing server programs, using the system's package manager."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tenthousand.runtime.fault import Fault
from tenthousand_cli.stack import apt
from tenthousand_cli.stack.programs import (
    NATS,
    POSTGRES,
    WHAT_TO_INSTALL,
    cannot_find,
    find_programs,
    missing_programs,
    unpacked_root,
)

_FORMULAS = {POSTGRES: "postgresql@17", NATS: "nats-server"}


def offer_missing() -> None:
    """Install missing programs if the user agrees at a terminal. Otherwise say how to."""
    missing = missing_programs()
    if missing and os.isatty(0) and os.isatty(1) and _agreed(missing):
        install_missing()
    find_programs()


def _agreed(missing: list[str]) -> bool:
    if apt.available():
        how = f"with apt, unpacked into {unpacked_root()}"
    elif shutil.which("brew"):
        how = "with Homebrew"
    else:
        raise Fault(_install_hint(missing))
    print(cannot_find(missing))
    try:
        answer = input(f"Get {'them' if missing[1:] else 'it'} now, {how}? [Y/n] ")
    except EOFError:
        print()
        return False
    return answer.strip().lower() in ("", "y", "yes")


def install_missing() -> None:
    missing = missing_programs()
    if not missing:
        return
    names = " and ".join(missing)
    if apt.available():
        root = unpacked_root()
        print(f"Getting {names} with apt, unpacked into {root}. No service is set up.", flush=True)
        mask = os.umask(0o022)  # Postgres may run as another user
        try:
            _unpack(missing, root)
        except (apt.AptFailed, OSError) as failure:
            raise Fault(f"{_install_hint(missing)} apt could not: {failure}") from None
        finally:
            os.umask(mask)
    elif shutil.which("brew"):
        print(f"Installing {names} with Homebrew. No service is started.", flush=True)
        subprocess.run(["brew", "install", *(_FORMULAS[name] for name in missing)], check=False)
    if missing := missing_programs():
        raise Fault(_install_hint(missing))


def _unpack(missing: list[str], root: Path) -> None:
    root.mkdir(parents=True, exist_ok=True)
    with apt.private_apt() as packages, tempfile.TemporaryDirectory(dir=root.parent) as staging:
        wanted = [NATS] if NATS in missing else []
        if POSTGRES in missing:
            # The package `postgresql` is empty, and only names this system's version.
            named = packages.dependencies("postgresql")
            wanted += [name for name in named if re.fullmatch(r"postgresql-\d+", name)]
        packages.unpack(wanted, Path(staging))
        _move_in(Path(staging), root)


def _move_in(staging: Path, root: Path) -> None:
    """Move the executables last, so that an interrupted set-up counts as missing and is redone."""
    files = [path for path in staging.rglob("*") if path.is_symlink() or not path.is_dir()]
    for file in sorted(files, key=lambda path: path.name in ("postgres", NATS)):
        target = root / file.relative_to(staging)
        target.parent.mkdir(parents=True, exist_ok=True)
        file.replace(target)


def _install_hint(missing: list[str]) -> str:
    names = " and ".join(WHAT_TO_INSTALL[name] for name in missing)
    path = "TENK_PROGRAMS_PATH" if "TENK_PROGRAMS_PATH" in os.environ else "PATH"
    return f"Please install {names}, with the programs on your {path}."


if __name__ == "__main__":
    try:
        install_missing()
    except Fault as fault:
        sys.exit(str(fault))
