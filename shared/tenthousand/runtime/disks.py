"""How much room a disk has left."""

import shutil
import socket
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from tenthousand.runtime.fault import Fault
from tenthousand.runtime.settings import Settings

# A disk is nearly full below both of these, since a tenth of a large disk is still a lot of room.
MIN_FREE_SHARE = 0.1
MIN_FREE_BYTES = 5 * 1024**3


class Disk(Struct, frozen=True):
    name: str
    free_bytes: int
    size_bytes: int

    @property
    def nearly_full(self) -> bool:
        return self.free_bytes < min(MIN_FREE_SHARE * self.size_bytes, MIN_FREE_BYTES)

    def __str__(self) -> str:
        free, size = self.free_bytes // 1024**2, self.size_bytes // 1024**2
        return f"{self.name} has {free:,} of {size:,} MiB free"


def watched_folder(settings: Settings) -> Path | None:
    """`Settings` does not check it, since other commands may run before a server has made it."""
    if settings.disk_path is not None and fullest_disk(settings.disk_path) is None:
        raise Fault(f"TENK_DISK_PATH: cannot find {settings.disk_path}.")
    return settings.disk_path


def fullest_disk(folder: Path) -> Disk | None:
    """Of the folder's disk and any that is mounted or linked directly inside it."""
    paths = [folder]
    disks: dict[int, Disk] = {}  # by device
    with suppress(OSError):  # a server's own folder may be closed to this user
        paths += sorted(filter(Path.is_dir, folder.iterdir()))
    for path in paths:
        with suppress(OSError):
            usage = shutil.disk_usage(path)
            disk = Disk(f"{path} on {socket.gethostname()}", usage.free, usage.total)
            disks.setdefault(path.stat().st_dev, disk)
    return min(disks.values(), key=lambda d: (not d.nearly_full, d.free_bytes), default=None)
