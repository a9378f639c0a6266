"""A disk that can really be filled: a tmpfs, mounted in a namespace of its own.

A shell holds the namespace, and other processes reach the disk through that shell's root in /proc.
The shell ends with this process, so no mount is ever left behind.
"""

import errno
import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

# A tmpfs cannot shrink below what it holds, and Postgres may add a 16 MB log file at any moment.
SPARE_BYTES = 32 * 2**20
_MOUNT_AND_RESIZE = """
mount -t tmpfs tmpfs "$1" && echo ok || exit
while read size; do mount --options-mode ignore -o "remount,size=$size" "$1" && echo ok; done
"""


class NoDisk(Exception):
    pass


@contextmanager
def private_disk(size="50%"):
    """The size may be a share of the memory, of which a tmpfs takes only what it holds."""
    # Root must keep the machine's users, since it runs Postgres as one of them.
    unshare = ["unshare", "--mount", *(["--map-root-user"] if os.geteuid() else [])]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with tempfile.TemporaryDirectory() as mount_point:
        # With `env`, a missing `unshare` is reported like any other failure.
        command = ["env", *unshare, "sh", "-c", _MOUNT_AND_RESIZE, "sh", mount_point]
        with subprocess.Popen(command, text=True, start_new_session=True, **pipes) as shell:
            if (said := shell.stdout.readline().strip()) != "ok":
                raise NoDisk(f"No tmpfs can be mounted, so no disk can be filled: {said}")
            yield Disk(Path(f"/proc/{shell.pid}/root{Path(mount_point).resolve()}"), shell, size)


class Disk:
    def __init__(self, path, shell, size):
        self.path, self._shell, self._size = path, shell, size
        self._resize(size)
        self._filler = path / "filler"

    def shrink(self):
        """Leave little room, since filling gigabytes can take a minute."""
        self._resize(shutil.disk_usage(self.path).used + SPARE_BYTES)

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
        self._resize(self._size)

    def _resize(self, size):
        print(size, file=self._shell.stdin, flush=True)
        said = self._shell.stdout.readline().strip()
        assert said == "ok", said
