"""The programs in docs/examples, run as a reader runs them. The scoreboard is a browser test."""

import asyncio
import json
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import nats
import pytest

from tests.support.logs import of_type
from tests.support.players import sensible_move
from tests.support.up import tenk
from tests.support.waiting import until

EXAMPLES = Path(__file__).parents[2] / "docs/examples"


async def printed_by(*command, **environment):
    done = await asyncio.to_thread(
        subprocess.run, command, env=environment, capture_output=True, text=True, timeout=120
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


async def test_a_whole_game_needs_only_sh_and_curl(stack, api, tmp_path):
    (tmp_path / "curl").symlink_to(shutil.which("curl"))
    story = await printed_by(EXAMPLES / "curl_game.sh", PATH=str(tmp_path), TENK_URL=stack.url)
    log = await api.log(re.match(r"Table (\w+),", story)[1])
    totals, winners = (",".join(map(str, log[-1][name])) for name in ("totals", "winners"))
    assert story.endswith(f"Totals [{totals}], won by seat [{winners}]\n")
    assert story.count("farkles") == len(of_type(log, "farkled"))
    banked = [int(points) for points in re.findall(r"for (\d+), and banks", story)]
    assert banked == [event["points"] for event in of_type(log, "banked")]


async def test_the_python_client_plays_a_whole_game_and_follows_it(stack, api):
    said = await printed_by(sys.executable, EXAMPLES / "python_game.py", TENK_URL=stack.url)
    table = re.match(r"Table (\w+):", said)[1]
    log = await api.log(table)
    assert said == "Table {}: Ana {}, Easy bot {}\n".format(table, *log[-1]["totals"])

    manual = (EXAMPLES.parent / "clients.md").read_text()
    follower = re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1]
    said = await printed_by(sys.executable, "-c", follower, stack.url, log[0]["code"])
    assert said.splitlines() == [
        f"{('Ana', 'Easy bot')[bank['seat']]} has {bank['total']}"
        for bank in of_type(log, "banked")
    ]


async def farkle_twice(api):
    """At a new table, where nobody ever banks."""
    table = await api.game(rules={"turn_seconds": 0})
    farkles = []
    while len(farkles) < 2:
        view = await table.view()
        move = {**sensible_move(view), "type": "roll"}
        farkles += of_type((await table.mover(view).do(table.id, **move))["events"], "farkled")
    return farkles


@pytest.mark.local_programs
@pytest.mark.slow
async def test_a_reader_counts_each_farkle_once(up, up_api, tmp_path):
    issued = await asyncio.to_thread(tenk, up.home, "admin", "reader", "add", "stats")
    earlier, output = await farkle_twice(up_api), tmp_path / "counts"
    with output.open("w") as file:
        counter = await asyncio.create_subprocess_exec(
            *(sys.executable, EXAMPLES / "farkle_counter.py"),
            env={"TENK_NATS_URL": issued.stdout.strip()},
            stdout=file,
            stderr=file,
        )
    try:
        await until(lambda: "farkles: 2," in output.read_text())
        # As the relay does after a failed publish.
        async with await nats.connect(up.settings["TENK_NATS_URL"]) as bus:
            for event in earlier:
                subject = f"tenk.events.{event['table']}.farkled"
                await bus.jetstream().publish(subject, json.dumps(event).encode())
        lost = [event["lost"] for event in earlier + await farkle_twice(up_api)]
        await until(lambda: output.read_text().count("tables: 2") == 2)
    finally:
        if counter.returncode is None:
            counter.send_signal(signal.SIGINT)
        await counter.wait()
    assert output.read_text().splitlines()[1:] == [
        f"farkles: {count}, tables: {tables}, lost: {sum(lost[:count])}"
        for count, tables in [(1, 1), (2, 1), (3, 2), (4, 2)]
    ]
    assert counter.returncode == 0
