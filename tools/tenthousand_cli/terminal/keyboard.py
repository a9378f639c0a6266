"""Single key presses, without waiting for Enter."""

import asyncio
import os
import re
import sys
import termios
import tty
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

QUIT = "q"

# Arrow and function keys arrive as sequences that end in letters, such as B for Down.
_ESCAPE_SEQUENCE = re.compile(r"\x1b(\[[0-?]*[ -/]*[@-~]|O?.)?")
_KEY_ALIASES = {"\r": "\n", "\x04": QUIT}


def keys_in(typed: str) -> list[str]:
    return [_KEY_ALIASES.get(key, key.lower()) for key in _ESCAPE_SEQUENCE.sub("", typed)]


@contextmanager
def listening(on_key: Callable[[str], None]) -> Iterator[None]:
    fd, loop = sys.stdin.fileno(), asyncio.get_running_loop()

    def read() -> None:
        typed = b""
        with suppress(OSError):
            typed = os.read(fd, 1024)
        for key in keys_in(typed.decode(errors="ignore")) if typed else [QUIT]:
            on_key(key)

    before = termios.tcgetattr(fd)
    tty.setcbreak(fd)
    # Ctrl-Z would leave the shell inside the game's screen while the turn's clock ran on.
    mode = termios.tcgetattr(fd)
    mode[tty.CC][termios.VSUSP] = os.fpathconf(fd, "PC_VDISABLE")
    termios.tcsetattr(fd, termios.TCSANOW, mode)
    loop.add_reader(fd, read)
    try:
        yield
    finally:
        loop.remove_reader(fd)
        with suppress(termios.error):  # the terminal may be gone
            termios.tcsetattr(fd, termios.TCSAFLUSH, before)
