"""The dice statistics as one self-contained HTML page."""

from html import escape
from itertools import groupby

from tenthousand.audit.statistics import Row, Statistics
from tenthousand_cli.output import counted

_WIDTH, _HEIGHT = 260, 18
_STYLE = """
:root { color-scheme: light dark; --odd: light-dark(#b3261e, #ff8a80); }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 60rem; margin: auto; padding: 1rem; }
.verdict { font-size: 1.2rem; border-left: 4px solid; padding-left: 1rem; }
.scroll { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; white-space: nowrap; }
th, td { padding: 2px 10px; text-align: right; }
tr > :first-child, tr > :last-child { text-align: left; }
tbody th { padding-top: 1.2rem; border-bottom: 1px solid #8886; }
svg { display: block; stroke: currentColor; fill: currentColor; }
.odd, .biased { color: var(--odd); font-weight: 600; }
"""


def figures(row: Row) -> tuple[str, ...]:
    """The columns Sample, Seen, Expected and Interval."""
    interval = "" if row.low is None or row.high is None else f"{row.low:.2%} to {row.high:.2%}"
    return f"{row.sample:,}", f"{row.rate:.2%}", f"{row.expected:.2%}", interval


def page(found: Statistics) -> str:
    headings = ("Measure", "Sample", "Seen", "Expected", "Interval", "Against expected", "Finding")
    groups = groupby(found.rows, lambda row: row.group)
    body = "".join(_group(group, list(rows)) for group, rows in groups)
    notes = "".join(f"<li>{escape(note)}</li>" for note in found.notes)
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Ten Thousand: are the dice fair?</title><style>{_STYLE}</style></head><body>
<h1>Are the dice fair?</h1>
<p class="verdict {found.verdict}">{escape(found.summary)}</p>
<p>{counted(found.games, "game")}, {found.throws:,} throws, {found.dice:,} dice.
In each plot the upright
line is what fair dice give, the dot is what was seen, and the bar is its interval. A bar that
misses the line is a finding. A group's plots share one scale.</p>
<ul>{notes}</ul>
<div class="scroll"><table>
<thead><tr>{"".join(f"<th>{each}</th>" for each in headings)}</tr></thead>
{body}</table></div></body></html>
"""


def _group(group: str, rows: list[Row]) -> str:
    edges = [abs(edge - row.expected) for row in rows for edge in (row.low, row.high) if edge]
    lines = "".join(_line(row, max(edges, default=1)) for row in rows)
    return f'<tbody><tr><th colspan="7">{escape(group.capitalize())}</th></tr>\n{lines}</tbody>'


def _line(row: Row, reach: float) -> str:
    cells = (escape(row.measure), *figures(row), _plot(row, reach), row.finding)
    odd = ' class="odd"' if row.finding in ("too high", "too low") else ""
    return f"<tr{odd}>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>\n"


def _plot(row: Row, reach: float) -> str:
    if row.low is None or row.high is None:
        return ""
    middle, level = _WIDTH / 2, _HEIGHT / 2
    low, seen, high = (
        f"{middle + (rate - row.expected) / reach * (middle - 6):.1f}"
        for rate in (row.low, row.rate, row.high)
    )
    return (
        f'<svg width="{_WIDTH}" height="{_HEIGHT}" aria-hidden="true">'
        f'<path d="M{middle} 0V{_HEIGHT}" opacity=".5"/>'
        f'<path d="M{low} {level}H{high}" stroke-width="2"/>'
        f'<circle cx="{seen}" cy="{level}" r="3"/></svg>'
    )
