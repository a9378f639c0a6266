"""Install the product in each way with plain pip, and play. This needs the package index."""

import json
import re
import subprocess
import venv
from pathlib import Path

import pytest

from tests.packaging.building import PROJECT, build
from tests.support.http import http_client
from tests.support.players import Api, ok, sensible_move
from tests.support.terminal import Terminal
from tests.support.up import tenk
from tests.support.waiting import until

pytestmark = [pytest.mark.slow, pytest.mark.local_programs, pytest.mark.timeout(900)]


def wheel_of(source, pip, folder):
    subprocess.run([pip, "wheel", "--no-deps", "--wheel-dir", folder, source], check=True)
    (wheel,) = folder.glob("*.whl")
    return wheel


SOURCES = {
    "wheel": lambda pip, folder: wheel_of(PROJECT, pip, folder),
    "sdist": lambda pip, folder: wheel_of(build(PROJECT, "sdist", folder), pip, folder),
    "git": lambda pip, folder: f"git+{PROJECT.as_uri()}",
}


@pytest.fixture(params=SOURCES)
def installed(request, tmp_path, monkeypatch):
    """A new virtual environment, whose `tenk` the test then runs from outside the checkout."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    environment = tmp_path / "venv"
    venv.create(environment, with_pip=True, symlinks=True)
    pip = environment / "bin" / "pip"
    subprocess.run([pip, "install", SOURCES[request.param](pip, tmp_path / "dist")], check=True)
    for module in ("up", "terminal"):
        monkeypatch.setattr(f"tests.support.{module}.TENK", str(environment / "bin" / "tenk"))
    return environment


async def play_against_expert(api, home):
    with Terminal(home, "play", "--name=Ana", "--bots=expert", "--pace-ms=0") as terminal:
        code = (await terminal.shows(r"code (\w{6})"))[1]
        await terminal.answer("Enter ready", "\n")

        async def played_out():
            view = ok(await api.http.get(f"/v1/codes/{code}"))
            if view["turn"] and view["turn"]["seat"] == 0:
                terminal.type("abb" if sensible_move(view)["type"] == "bank" else "a ")
            return re.search(r"(wins|share the win) with", terminal.text) and view["id"]

        return await until(played_out, timeout_s=300)


async def test_it_runs_the_service_and_a_game(installed, up, tmp_path):
    (tmp_path / "queue.py").write_text("raise SystemExit('A file of the user was imported.')")
    await up.start(TENK_RATE_LIMITS="off")  # the test asks for views faster than a person would
    assert Path(up.child("gateway").cmdline()[0]).is_relative_to(installed)

    async with http_client(base_url=up.url) as http:
        named = re.findall(r'(?:href|src)="(/web/[^"]+)"', (await http.get("/")).text)
        assert {Path(name).suffix for name in named} >= {".js", ".css", ".png", ".webmanifest"}
        for name in named:
            assert (await http.get(name)).is_success, name
        table = await play_against_expert(Api(http), up.home)
        log = await Api(http).log(table)
    assert any(event["type"] == "rolled" and event["by"] == "person" for event in log)
    assert any(event.get("solved_table") for event in log)

    exported = tenk(up.home, "audit", "export", table).stdout
    assert list(map(json.loads, exported.splitlines())) == log
    for command in (("audit", "verify", "--bots"), ("audit", "store"), ("status",)):
        done = tenk(up.home, *command, typed=exported)
        assert done.returncode == 0, done.stdout + done.stderr
