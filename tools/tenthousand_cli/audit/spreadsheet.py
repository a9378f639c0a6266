"""Write output files, and CSV in which a spreadsheet will not run any cell as a formula."""

import csv
import secrets
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from tenthousand.runtime.fault import Fault
from tenthousand_cli.output import printable

_FORMULA_PREFIXES = ("=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20")


@contextmanager
def open_output(name: str, encoding: str = "utf-8") -> Iterator[TextIO]:
    """Standard output for `-`. A file is replaced only once all of the new one is written."""
    if name == "-":
        yield sys.stdout
        return
    path = Path(name).expanduser()
    in_place = path.exists() and not path.is_file()  # a pipe or a device
    path = path if in_place else path.resolve()  # replace a symlink's target, not the link
    draft = path if in_place else path.with_name(f".tenk-{secrets.token_hex(8)}.part")
    try:
        with draft.open("w", encoding=encoding, newline="") as file:
            yield file
        if not in_place:
            draft.replace(path)
    except OSError as error:
        raise Fault(f"Cannot write {printable(name)}: {error.strerror}.") from None
    finally:
        if not in_place and draft.is_file():
            draft.unlink()


def write_csv(name: str, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    # Without the byte-order mark, Excel would misread any name that is not ASCII.
    with open_output(name, "utf-8-sig") as file:
        # Text is quoted, so that a spreadsheet that splits at semicolons cannot split a name.
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(headings)
        writer.writerows([*map(_as_text, row)] for row in rows)


def _as_text(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    return "'" * cell.lstrip().startswith(_FORMULA_PREFIXES) + printable(cell)
