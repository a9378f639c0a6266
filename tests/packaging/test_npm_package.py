"""The ES module's tarball, installed with npm into a new project."""

import asyncio
import re
import subprocess

import pytest

from pack_client import NAME, PROJECT, pack
from workbench.npm import get_packages, node, npm_command, run_tool

pytestmark = pytest.mark.slow


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install_and_compile(program, folder):
    (folder / "package.json").write_text('{"type": "module"}')
    npm, environment = npm_command()
    tarball = pack(folder / "dist")
    run(*npm, "install", "--offline", "--no-audit", tarball, cwd=folder, env=environment)
    (folder / "game.ts").write_text(program)
    options = '{"compilerOptions": {"strict": true, "module": "nodenext", "types": []}}'
    (folder / "tsconfig.json").write_text(options)
    get_packages()
    assert run_tool("tsc", ["--project", str(folder)]) == 0


async def test_the_manuals_programs_compile_against_it_and_run_in_node(stack, api, tmp_path):
    manual = (PROJECT / "docs/clients.md").read_text()
    game, watcher = (
        source.replace("http://127.0.0.1:10000/web/client.js", NAME).replace(
            "http://127.0.0.1:10000", stack.url
        )
        for source in re.findall(r"```js\n(.*?)```", manual, re.DOTALL)
    )
    (tmp_path / "watcher.ts").write_text(watcher)
    wrong = "// @ts-expect-error: the view has a real type\nlink.view.score;"
    await asyncio.to_thread(install_and_compile, game + wrong, tmp_path)

    said = await asyncio.to_thread(run, node(), tmp_path / "game.js")
    table, result = said.strip().split(" ", 1)
    assert result == "Ana {}, Easy bot {}".format(*(await api.log(table))[-1]["totals"])

    listed = await api.game(listing="watch")
    watching = await asyncio.create_subprocess_exec(
        node(), tmp_path / "watcher.js", stdout=subprocess.PIPE
    )
    try:
        assert await watching.stdout.readline() == f"{listed.id} Ana 0, Bo 0\n".encode()
    finally:
        watching.kill()
        await watching.communicate()
