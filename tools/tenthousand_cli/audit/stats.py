"""`tenk audit stats`: report whether the dice look fair."""

from itertools import groupby
from textwrap import fill

from msgspec.structs import astuple

from tenthousand.audit.statistics import ALL, Row, Statistics
from tenthousand_cli.audit.spreadsheet import open_output, write_csv
from tenthousand_cli.audit.stats_page import figures, page
from tenthousand_cli.output import counted, print_json

_COLUMNS = "  {:20}{:>10}{:>8}{:>9}  {:18}{}"


def report_stats(found: Statistics, *, html: str | None, csv: str | None, as_json: bool) -> None:
    if html is not None:
        with open_output(html) as file:
            file.write(page(found))
    if csv is not None:
        write_csv(csv, Row.__struct_fields__, map(astuple, found.rows))
    if as_json:
        print_json(found)
    elif "-" not in (html, csv):
        _print(found)


def _print(found: Statistics) -> None:
    print(f"{counted(found.games, 'game')}, {found.throws:,} throws, {found.dice:,} dice\n")
    print(_COLUMNS.format("", "Sample", "Seen", "Expected", "Interval", "").rstrip())
    for group, rows in groupby(found.rows, lambda row: row.group):
        print(group.capitalize())
        for row in rows:
            stands_out = row.finding in ("too high", "too low")
            if group == ALL or stands_out or not row.measure.startswith("face"):
                print(_COLUMNS.format(row.measure, *figures(row), row.finding))
    faces = "Each group's faces were tested too. --html, --csv and --json show them all."
    print("", *(fill(note, 80) for note in (faces, *found.notes)), sep="\n")
    print(f"\n{fill(found.summary, 80)}")
