"""Printing helpers that the commands share."""

import sys
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import msgspec
from rich.console import Console
from rich.progress import Progress


def printable(text: str) -> str:
    """Replace control characters, which a terminal would obey and a server might not filter."""
    return "".join("\ufffd" if unicodedata.category(c) in ("Cc", "Cs") else c for c in text)


def counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"


def print_json(report: object) -> None:
    print(msgspec.json.encode(report).decode())


@contextmanager
def progress_bar(doing: str, total: int | None) -> Iterator[Callable[[int], None]]:
    """Show a bar on standard error, if that is a terminal. Yields a function to advance it."""
    console = Console(stderr=True)
    with Progress(
        console=console,
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
        disable=not console.is_terminal,
    ) as progress:
        yield partial(progress.advance, progress.add_task(doing, total=total))
