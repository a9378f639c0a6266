"""A small disk that can really be filled: a tmpfs, mounted in a namespace of its own.

A shell holds the namespace, and other processes reach the disk through that shell's root in /proc.
The shell ends with this process, so no mount is ever left behind.
"""

import errno
import os
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

# Postgres's write-ahead log takes up to half of this. Only the part in use takes memory.
SIZE = "2g"
_MOUNT_AND_WAIT = f'mount -t tmpfs -o size={SIZE} tmpfs "$1" && echo mounted && read _'


class NoDisk(Exception):
    pass


@contextmanager
def small_disk():
    # Root must keep the machine's users, since it runs Postgres as one of them.
    unshare = ["unshare", "--mount", *(["--map-root-user"] if os.geteuid() else [])]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with tempfile.TemporaryDirectory() as mount_point:
        # With `env`, a missing `unshare` is reported like any other failure.
        command = ["env", *unshare, "sh", "-c", _MOUNT_AND_WAIT, "sh", mount_point]
        with subprocess.Popen(command, text=True, start_new_session=True, **pipes) as shell:
            if (said := shell.stdout.readline().strip()) != "mounted":
                raise NoDisk(f"The full disk is left out, since no tmpfs can be mounted: {said}")
            yield Disk(Path(f"/proc/{shell.pid}/root{Path(mount_point).resolve()}"))


class Disk:
    def __init__(self, path):
        self.path = path
        self._filler = path / "filler"

    def fill(self):
        """Take all the room that is free now."""
        with self._filler.open("ab") as filler:
            while (room := os.statvfs(self.path)).f_bavail:
                size = os.fstat(filler.fileno()).st_size
                try:
                    os.posix_fallocate(filler.fileno(), size, room.f_bavail * room.f_frsize)
                except OSError as error:
                    if error.errno != errno.ENOSPC:  # Postgres took some of it first
                        raise

    def free(self):
        self._filler.unlink(missing_ok=True)
