"""The terminal window's title, which shows a turn even while the window is hidden."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache

from rich.console import Console

# xterm's sequences, which other terminals either follow or ignore.
_SAVE_TITLE, _RESTORE_TITLE = "\x1b[22;0t", "\x1b[23;0t"


@contextmanager
def window_title(console: Console) -> Iterator[Callable[[str], object]]:
    """Yields a function that sets the title, if it has changed."""
    console.file.write(_SAVE_TITLE)
    try:
        yield lru_cache(maxsize=1)(console.set_window_title)
    finally:
        with suppress(OSError):  # the terminal may be gone
            print(_RESTORE_TITLE, end="", file=console.file, flush=True)
