"""How client commands find a `tenk up` on this machine.

Each running stack writes its address to a file and holds a lock on it, beside a symlink to its data
folder. A file that is not locked was left by a stack that was killed.
"""

import fcntl
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from platformdirs import user_state_path

DEFAULT_URL = "http://127.0.0.1:10000"


def state_folder() -> Path:
    return user_state_path("tenthousand")


@contextmanager
def announce(url: str, port: int, folder: Path) -> Iterator[None]:
    note = state_folder() / "running" / str(port)
    with ExitStack() as cleanup:
        with suppress(OSError):  # with no home to write in, clients need TENK_URL
            note.parent.mkdir(parents=True, exist_ok=True)
            link = note.with_suffix(".data")
            link.unlink(missing_ok=True)
            file = cleanup.enter_context(note.open("w"))
            cleanup.callback(note.unlink, missing_ok=True)
            fcntl.flock(file, fcntl.LOCK_EX)
            file.write(url)
            file.flush()
            link.symlink_to(folder)
            cleanup.callback(link.unlink, missing_ok=True)
        yield


def local_url() -> str:
    """The address of the running stack that started last."""
    latest = _latest()
    return latest[1] if latest else DEFAULT_URL


def local_stack() -> tuple[Path, dict[str, str]] | None:
    """The data folder and the settings of the running stack that started last."""
    with suppress(OSError):
        if latest := _latest():
            folder = latest[0].with_suffix(".data").readlink()
            pairs = (line.partition("=") for line in (folder / "env").read_text().splitlines())
            return folder, {name: value for name, _, value in pairs}
    return None


def _latest() -> tuple[Path, str] | None:
    running = []
    for note in (state_folder() / "running").glob("*"):
        with suppress(OSError), note.open() as file:
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                running.append((note.stat().st_mtime, note, file.read()))
    return max(running)[1:] if running else None
