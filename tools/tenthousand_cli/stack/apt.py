"""Unpack Debian packages into a folder, without root and without installing them.

Installing nats-server or Postgres would start a system-wide server. This module uses the standard
library alone, because it also runs before the project's packages are there.
"""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class AptFailed(Exception):
    pass


def available() -> bool:
    return all(map(shutil.which, ("apt-get", "apt-cache", "dpkg-deb")))


class Apt:
    """Runs apt with the system's sources and keys, but with private package lists and cache."""

    def __init__(self, scratch: Path) -> None:
        self._sources = scratch / "sources.list"
        self._archives = scratch / "cache" / "archives"
        for folder in (self._archives, scratch / "lists"):
            (folder / "partial").mkdir(parents=True)
        self._options = [
            f"-oDir::State::Lists={scratch / 'lists'}",
            f"-oDir::Cache={scratch / 'cache'}",
            "-oDebug::NoLocking=true",
        ]

    def update(self) -> None:
        # One broken source fails the update. If that matters, a later step says what is missing.
        subprocess.run(["apt-get", *self._options, "update"], capture_output=True, check=False)

    def unpack_from_debian(self, release: str, packages: list[str], into: Path) -> None:
        """Unpack that release's packages, from the system's own mirror.

        Their dependencies are left out, since another release's may clash with this system.
        """
        only = ("Origin: Debian", "Label: Debian")  # not its security updates or backports
        found = _run("apt-get", *self._options, "indextargets", "--format=$(REPO_URI)", *only)
        if not found.strip():
            raise AptFailed("no mirror of Debian could be reached")
        self._sources.write_text(f"deb {found.split()[0]} {release} main\n")
        self._options += [f"-oDir::Etc::SourceList={self._sources}", "-oDir::Etc::SourceParts=-"]
        self.update()
        _run("apt-get", *self._options, "download", *packages, cwd=self._archives)
        self._extract(into)

    def dependencies(self, package: str) -> list[str]:
        lines = _run("apt-cache", *self._options, "depends", "--important", package).splitlines()
        return [line.split()[-1] for line in lines[1:]]

    def unpack(self, packages: list[str], into: Path) -> None:
        """Unpack the packages, and those of their dependencies that this system lacks."""
        fetch = ["install", "--download-only", "--reinstall", "--no-install-recommends", "--yes"]
        _run("apt-get", *self._options, *fetch, *packages)
        self._extract(into)

    def _extract(self, into: Path) -> None:
        for archive in sorted(self._archives.glob("*.deb")):
            _run("dpkg-deb", "--extract", str(archive), str(into))
            archive.unlink()


@contextmanager
def private_apt() -> Iterator[Apt]:
    with tempfile.TemporaryDirectory(prefix="tenk-apt-") as scratch:
        Path(scratch).chmod(0o755)  # run by root, apt downloads as another user
        apt = Apt(Path(scratch))
        apt.update()
        yield apt


def _run(*command: str, cwd: Path | None = None) -> str:
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    if done.returncode:
        raise AptFailed((done.stderr.strip() or f"{command[0]} failed").splitlines()[-1])
    return done.stdout
