"""`tenk admin words` and `reports`."""

import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

from cyclopts import App, Parameter

from tenthousand.runtime.fault import Fault
from tenthousand_cli.options import Count, Reason

if TYPE_CHECKING:
    from tenthousand.runtime.clock import Clock
    from tenthousand.store.database import Database

T = TypeVar("T")


def add_commands(admin: App) -> None:
    words = App(name="words", help="Show and set the words that no new name may hold.")
    words.default(show_words)
    words.command(show_words, name="show")
    words.command(set_words, name="set")
    words.command(clear_words, name="clear")
    words.command(try_name, name="try")
    reports = App(name="reports", help="List and dismiss players' reports of names.")
    reports.default(list_reports)
    reports.command(list_reports, name="list")
    reports.command(dismiss)
    admin.command(words)
    admin.command(reports)


@asynccontextmanager
async def _using(use_case: Callable[["Database", "Clock"], T]) -> AsyncIterator[T]:
    from tenthousand.runtime.clock import system_clock
    from tenthousand_cli.connections import operators_database

    async with operators_database() as database:
        yield use_case(database, system_clock)


async def show_words(*, json: bool = False) -> None:
    """Print the list, in the form that `set` reads."""
    from tenthousand.app.forbidden_words import ForbiddenWords
    from tenthousand_cli.output import print_json, printable

    async with _using(ForbiddenWords) as forbidden:
        found = await forbidden.read()
    if json:
        print_json(found)
    elif found.words:
        print("\n".join(map(printable, found.words)))
    else:
        print("No word is forbidden.", file=sys.stderr)


async def set_words(
    file: Annotated[Path, Parameter(allow_leading_hyphen=True)], /, *, reason: Reason = None
) -> None:
    """Replace the list. Names that guests already have stay.

    Parameters
    ----------
    file
        UTF-8 text with a word on each line, or - for standard input. A star lets a word go on at
        that end, so a word between two stars is forbidden anywhere in a name.
    """
    lines = _read_lines(file)
    if not any(map(str.strip, lines)):  # more likely a failed export than a wish for no list
        raise Fault(f"{file} is empty. To forbid no words, run `tenk admin words clear`.")
    await _replace_words(lines, reason)


async def clear_words(*, reason: Reason = None) -> None:
    """Empty the list."""
    await _replace_words([], reason)


async def _replace_words(lines: list[str], reason: str | None) -> None:
    from tenthousand.app.forbidden_words import ForbiddenWords
    from tenthousand_cli.connections import operators_name
    from tenthousand_cli.output import counted

    async with _using(ForbiddenWords) as forbidden:
        stored = await forbidden.replace(operators_name(), lines, reason)
    print(f"The list now has {counted(len(stored.words), 'word')}.")


def _read_lines(file: Path) -> list[str]:
    try:
        data = sys.stdin.buffer.read() if file == Path("-") else file.read_bytes()
        return data.decode("utf-8-sig").splitlines()
    except OSError as error:
        raise Fault(f"Cannot read {file}: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise Fault(f"Line {line:,} of {file} is not UTF-8. Save the file as UTF-8.") from None


async def try_name(name: str, /) -> None:
    """Say whether the list forbids a name, and by which word."""
    from tenthousand.app.forbidden_words import ForbiddenWords
    from tenthousand_cli.output import printable

    async with _using(ForbiddenWords) as forbidden:
        word = (await forbidden.try_name(name)).forbidden_by
    print("That name is allowed." if word is None else f"Forbidden by: {printable(word)}")


async def list_reports(*, limit: Count = 50, json: bool = False) -> None:
    """List the guests whose names were reported, those with the most reporters first.

    Parameters
    ----------
    limit
        The most to show.
    json
        Print the list as JSON.
    """
    from tenthousand.app.name_reports import NameReports
    from tenthousand.app.paging import Page
    from tenthousand_cli.output import counted, print_json, printable

    async with _using(NameReports) as reports:
        queue = await reports.queue(Page(0, limit))
    if json:
        print_json(queue)
        return
    for guest in queue.guests:
        names = ", ".join(f"“{name}”" for name in guest.reported_names)
        now = "" if guest.reported_names == [guest.name] else f", now “{guest.name}”"
        reporters = counted(guest.reporters, "reporter")
        print(printable(f"{guest.id}  {guest.last_at[:19]}  {reporters}  {names}{now}"))
    if not queue.guests:
        print("No report is waiting.")
    if queue.next:
        print(f"These are {limit:,} of {queue.waiting:,}. --limit shows more.", file=sys.stderr)


async def dismiss(guest: str, /, *, reason: Reason = None) -> None:
    """Dismiss the reports of a guest. Their reporters cannot report those names again.

    Parameters
    ----------
    guest
        Their id, as `tenk admin reports` gives it.
    """
    from tenthousand.app.name_reports import NameReports
    from tenthousand_cli.connections import operators_name
    from tenthousand_cli.output import counted

    async with _using(NameReports) as reports:
        count = await reports.dismiss(operators_name(), guest, reason)
    print(f"Dismissed {counted(count, 'report')}.")
