"""Unpack Debian's build of a program into a folder of its own."""

import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from tenthousand.runtime.fault import Fault
from tenthousand_cli.stack import apt
from tenthousand_cli.stack.programs import unpacked_root


def folder_of(name: str) -> Path:
    return unpacked_root().with_name(name)


def unpack(
    name: str,
    *others: str,
    debian_release: str | None = None,
    prepare: Callable[[Path], None] | None = None,
) -> None:
    """Unpack elsewhere and then rename, so that a failure leaves no half-filled folder."""
    folder = folder_of(name)
    print(f"Getting {name} with apt, unpacked into {folder}.", flush=True)
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with apt.private_apt() as packages, tempfile.TemporaryDirectory(dir=folder.parent) as here:
            if debian_release:
                packages.unpack_from_debian(debian_release, [name, *others], Path(here) / name)
            else:
                packages.unpack([name, *others], Path(here) / name)
            if prepare:
                prepare(Path(here) / name)
            shutil.rmtree(folder, ignore_errors=True)
            (Path(here) / name).replace(folder)
    except (apt.AptFailed, OSError) as failure:
        raise Fault(f"Please install {name}. apt could not: {failure}") from None
