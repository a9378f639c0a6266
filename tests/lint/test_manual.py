"""The README and the docs name only pages, settings and commands that exist."""

import re
import shlex
from functools import cache
from itertools import takewhile
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from cyclopts import CycloptsError
from markdown_it import MarkdownIt

from tenthousand import client
from tenthousand.runtime.settings import Settings
from tenthousand.store.schema import REVISION
from tenthousand_cli.main import app

PROJECT = Path(__file__).parents[2]
DOCS = PROJECT / "docs"
PAGES = [PROJECT / "README.md", *sorted(DOCS.glob("*.md"))]
STREAMS = {"TENK_EVENTS", "TENK_SEALED", "TENK_DAILY"}
PLACEHOLDERS = {"N": "1", "S": "1", "T": "1", "PHASE": "playing"}
# Where `tenk` is the program, and not a user, a folder or a database of that name.
TENK = re.compile(r"(?:^|\$ |\$\(|\| |&& |uv run |run --rm | -- |=\S+ )tenk(?= )(.*)")


@cache
def tokens(page):
    blocks = MarkdownIt().enable("table").parse(page.read_text("utf-8"))
    return [token for block in blocks for token in (block, *(block.children or ()))]


def anchors(page):
    found = tokens(page)
    headings = [found[n + 1].content for n, each in enumerate(found) if each.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def links(page):
    """The file and the anchor of each link or picture that stays in the project."""
    for token in tokens(page):
        if address := token.attrGet("href") or token.attrGet("src"):
            url = urlsplit(address)
            if not url.scheme:
                yield (page.parent / url.path).resolve() if url.path else page, url.fragment


def commands(line):
    """The arguments of each `tenk` in a shell line, with its optional ones given."""
    while found := TENK.search(line):
        line = found[1]
        words = shlex.shlex(re.sub(r'[\[\]…]|\)"$', "", line), posix=True, punctuation_chars=True)
        words.whitespace_split = True
        own = takewhile(lambda word: word[0] not in "|&;<>)", words)
        yield [PLACEHOLDERS.get(word, word) for word in own]


def complaint(words, *, in_prose):
    if in_prose and not app.parse_commands(words)[2]:
        return None  # a sentence may name a command without its arguments
    try:
        bound = app.parse_args(words, exit_on_error=False, print_error=False)[1]
    except CycloptsError as error:
        return f"tenk {shlex.join(words)}: {error}"
    # A file's name may start with a dash, so a wrong flag can pass for one.
    flags = [value for value in bound.args if str(value).startswith("--")]
    return f"tenk {shlex.join(words)}: no such flag as {flags[0]}" if flags else None


def test_every_link_leads_to_a_file_and_a_heading():
    broken = [
        f"{page.name}: {file.name}#{anchor}"
        for page in PAGES
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert broken == []


def test_the_readme_leads_to_every_page():
    assert set(PAGES[1:]) - {file for file, _ in links(PAGES[0])} == set()


def test_the_settings_page_has_exactly_the_variables_that_are_read():
    read = {f"TENK_{name.upper()}" for name in Settings.model_fields}
    for folder in ("shared", "services", "tools/tenthousand_cli"):
        for source in (PROJECT / folder).rglob("*.py"):
            read.update(re.findall(r"TENK_[A-Z_]+", source.read_text("utf-8")))
    first_cells = re.findall(r"^\| (`TENK_.*?) \|", (DOCS / "settings.md").read_text("utf-8"), re.M)
    assert sorted(re.findall(r"TENK_\w+", " ".join(first_cells))) == sorted(read - STREAMS)


def test_the_schema_that_is_named_is_todays():
    assert f"Schema {REVISION}." in (DOCS / "compatibility.md").read_text("utf-8")


def test_the_manual_lists_exactly_the_public_names():
    section = (PROJECT / "docs/clients.md").read_text().split("### The public names")[1]
    rows = re.findall(r"^\|.*", section.split("\n#")[0], re.M)
    assert sorted(re.findall(r"`(\w+)`", "".join(rows))) == sorted(client.__all__)


def test_every_tenk_command_parses():
    complaints = [
        complaint(words, in_prose=token.type == "code_inline")
        for page in PAGES
        for token in tokens(page)
        if token.type in ("fence", "code_inline")
        for line in token.content.replace("\\\n", "").splitlines()
        for words in commands(line)
    ]
    assert len(complaints) > 100
    assert list(filter(None, complaints)) == []


@pytest.mark.parametrize(
    "line",
    [
        "tenk plya",
        "tenk audit prove",
        "uv run tenk up [--port N] [--wan]",
        "tenk audit export K7QXM4 | uv run tenk audit verify --robots",
        'TOKEN=$(uv run tenk admin auditor issue "Night shift")    # the operator',
        "docker compose run --rm tenk admin close TABLE",
    ],
)
def test_a_wrong_command_would_be_noticed(line):
    assert any(complaint(words, in_prose=True) for words in commands(line))
