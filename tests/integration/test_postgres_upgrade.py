"""The documented steps that move a data folder to another version of Postgres."""

import asyncio
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from tenthousand_cli.stack.programs import environment_for, find_programs, major_version
from tests.support.players import QUICK
from tests.support.up import tenk

pytestmark = [pytest.mark.slow, pytest.mark.local_programs]

INSTALLING = Path(__file__).parents[2] / "docs/installing.md"


def upgrade(data, old, new):
    section = INSTALLING.read_text().partition("## A new version of Postgres")[2]
    _, steps = re.findall(r"```sh\n(.*?)```", section.partition("\n## ")[0], flags=re.DOTALL)
    crosses_18 = int(major_version(old)) < 18 <= int(major_version(new))
    # Root follows the steps as another user, who cannot reach the test's own folder.
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as reachable:
        moved = Path(shutil.move(data, reachable))
        if user:
            subprocess.run(["chown", "-R", user, reachable], check=True)
        variables = {"DATA": moved, "OLD": old, "NEW": new}
        variables["CHECKSUMS"] = "--no-data-checksums" if crosses_18 else ""
        environment = environment_for(old) | variables
        done = subprocess.run(
            ["sh", "-c", steps], env=environment, user=user, cwd="/", capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        shutil.move(moved, data)


async def test_games_last_through_an_upgrade_of_postgres(up, up_api):
    """Set NEW_POSTGRES to the folder of a newer version's programs, or the version stays."""
    old = find_programs().postgres
    new = Path(os.environ.get("NEW_POSTGRES", old))
    finished = await up_api.game(rules=QUICK)
    running = await up_api.game(rules=QUICK | {"turn_seconds": 0})
    await finished.finish()
    log = await finished.log()
    await up.stop()

    await asyncio.to_thread(upgrade, up.data, old, new)
    assert (up.data / "postgres/data/PG_VERSION").read_text().strip() == major_version(new)
    await up.start(PATH=f"{old}:{new}:{os.environ['PATH']}")
    assert await finished.log() == log
    await running.finish()
    audit = await asyncio.to_thread(tenk, up.home, "audit", "store", **up.settings)
    assert audit.returncode == 0, audit.stdout + audit.stderr
