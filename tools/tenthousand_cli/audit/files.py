"""The logs in the files that were named."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import IO

from tenthousand.audit.findings import Unreadable
from tenthousand.audit.records import Record
from tenthousand.runtime.fault import Fault
from tenthousand_cli.audit.decoding import text_of
from tenthousand_cli.audit.json_reader import RecordReader
from tenthousand_cli.output import printable, progress_bar

STANDARD_INPUT = "-"

# Less than this is read before a bar could be seen.
_MIN_BYTES_FOR_A_BAR = 2 * 1024**2

Advance = Callable[[int], None]


class BadFile(Fault):
    def __init__(self, name: str, line: int | None, cause: str) -> None:
        self.name, self.line, self.cause = printable(name), line, printable(cause)
        where = "standard input" if name == STANDARD_INPUT else self.name
        super().__init__(f"{where}{f', line {line:,}' if line else ''}: {self.cause}")


def reading_bar(doing: str, names: Sequence[str]) -> AbstractContextManager[Advance]:
    sizes = [_size(name) for name in names]
    if None in sizes:
        return progress_bar(doing, None)
    total = sum(size or 0 for size in sizes)
    is_packed = any(name.endswith(".gz") for name in names)
    is_long = total * (10 if is_packed else 1) > _MIN_BYTES_FOR_A_BAR
    return progress_bar(doing, total) if is_long else nullcontext(lambda _: None)


@contextmanager
def records_in(name: str, advance: Advance = lambda _: None) -> Iterator[Iterator[Record]]:
    """Whatever is found unreadable within the block leaves as a `BadFile`, with its line."""
    with _opened(name) as file:
        reader = RecordReader(text_of(file, advance))
        try:
            yield _at_least_one(reader)
        except Unreadable as error:
            raise BadFile(name, reader.line, str(error)) from None


def _at_least_one(reader: RecordReader) -> Iterator[Record]:
    record = None
    for record in reader:
        yield record
    if record is None:
        raise Unreadable("It holds no events.")


def _opened(name: str) -> AbstractContextManager[IO[bytes]]:
    if name == STANDARD_INPUT:
        if sys.stdin is None or sys.stdin.isatty():
            raise BadFile(name, None, "Name a file, or pipe a log in.")
        return nullcontext(sys.stdin.buffer)
    try:
        return Path(name).open("rb")
    except OSError as error:
        raise BadFile(name, None, f"{error.strerror}.") from None


def _size(name: str) -> int | None:
    try:
        return Path(name).stat().st_size if Path(name).is_file() else None
    except OSError:
        return None
