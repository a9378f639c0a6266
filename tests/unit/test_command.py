"""The `tenk` command itself: its help, its version and its completion."""

import re
import subprocess
import tomllib
from pathlib import Path

from tests.support.up import tenk

SLOW_TO_IMPORT = {
    *("alembic", "asyncio", "asyncpg", "faststream", "httpx", "importlib.metadata", "litestar"),
    *("markdown_it", "msgspec", "nats", "numpy", "pydantic", "pygments", "sqlalchemy"),
    *("structlog", "tenthousand"),
}
COMPLETE = """
source /dev/stdin
[[ $(complete -p tenk) =~ -F\\ ([a-z_]+) ]] && completer=${BASH_REMATCH[1]}
for COMP_LINE; do
    read -ra COMP_WORDS <<< "$COMP_LINE"
    COMP_CWORD=$((${#COMP_WORDS[@]} - 1)) COMP_POINT=${#COMP_LINE}
    "$completer"; echo "${COMPREPLY[*]}"
done
"""


def test_help_lists_the_commands_and_imports_nothing_slow(tmp_path):
    done = tenk(tmp_path, "--help", PYTHONPROFILEIMPORTTIME="1")
    for summary in ("Play in the terminal", "Find games, replay them", "Serve HTTP"):
        assert summary in done.stdout
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "cyclopts" in imported
    assert imported & SLOW_TO_IMPORT == set()


def test_the_version_is_the_projects(tmp_path):
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    assert tenk(tmp_path, "--version").stdout == f"{project['version']}\n"


def test_bash_completes_commands_flags_and_choices(tmp_path):
    offers = {
        "tenk pl": "play",
        "tenk audit ve": "verify",
        "tenk admin bot rev": "revoke",
        "tenk up --l": "--lan",
        "tenk admin list --phase p": "playing paused",
    }
    script = tenk(tmp_path, "completion", "bash").stdout
    done = subprocess.run(
        ["bash", "-c", COMPLETE, "bash", *offers], input=script, capture_output=True, text=True
    )
    assert done.stdout.splitlines() == list(offers.values()), done.stderr


def test_zshs_script_registers_the_function_that_it_defines(tmp_path):
    script = tenk(tmp_path, "completion", "zsh").stdout
    (function,) = re.findall(r"^compdef (\w+) tenk$", script, re.M)
    body = script.partition(f"\n{function}() {{")[2]
    (librarys,) = re.findall(r'(\w+) "\$@"', body)
    assert f"\n{librarys}() {{" in script
    assert "_files" in body
