"""Each generator, with its default options, makes a client that plays a game and reads errors."""

import asyncio
import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from specs.typescript import OPENAPI_TYPESCRIPT
from tests.release.releases import find_uv
from tests.support.documents import OpenApi
from tests.support.players import ok
from workbench.npm import PACKAGES, node

pytestmark = pytest.mark.slow

HERE = Path(__file__).parent


@pytest.fixture
def run(tmp_path):
    """Run a program in the test's folder, and give all that it printed."""

    async def run(*command):
        process = await asyncio.create_subprocess_exec(
            *command,
            cwd=tmp_path,
            env={**os.environ, "NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"},
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
        )
        try:
            output = (await process.communicate())[0].decode()
        finally:
            if process.returncode is None:
                process.kill()
                await process.wait()
        assert process.returncode == 0, output
        return output

    return run


async def check_game(api, output):
    played = json.loads(output)
    assert ok(await api.http.get(f"/v1/tables/{played['table']}"))["phase"] == "ended"
    assert played["refusals"] == [[403, "not_host"], [404, "not_found"]]


async def test_openapi_python_client(api, stack, run, tmp_path):
    uv_run = (find_uv(), "run", "--quiet", "--isolated", "--no-project", "--python", sys.executable)
    uv_run += ("--with-requirements", HERE / "requirements.txt")
    project = tmp_path / "ten-thousand-client"

    url = f"{stack.url}/openapi.json"
    output = await run(*uv_run, "openapi-python-client", "generate", "--url", url)
    assert output.splitlines() == [f"Generating {project}"]  # and so no warning
    document = OpenApi(ok(await api.http.get("/openapi.json")))
    functions = {path.stem for path in project.glob("ten_thousand_client/api/*/[!_]*.py")}
    assert functions == {operation["operationId"] for *_, operation in document.operations()}

    game = shutil.copy(HERE / "game.py", project)
    await run(sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", game)
    await check_game(api, await run(*uv_run, "python", game, stack.url))


async def test_openapi_typescript(api, stack, run, tmp_path):
    (tmp_path / "node_modules").symlink_to(PACKAGES)
    await run(node(), OPENAPI_TYPESCRIPT, f"{stack.url}/openapi.json", "--output", "api.d.ts")

    shutil.copy(HERE / "game.mts", tmp_path)
    options = ("--strict", "--module", "nodenext", "--target", "es2022")
    await run(node(), PACKAGES / ".bin/tsc", *options, "game.mts")
    await check_game(api, await run(node(), "game.mjs", stack.url))
