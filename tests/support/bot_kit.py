"""Run `tenk bot`, and read what it prints."""

import subprocess
from contextlib import contextmanager
from pathlib import Path

from tests.support.logs import of_type
from tests.support.up import TENK, user_environment
from tests.support.waiting import until

EXAMPLE = Path(__file__).parents[2] / "docs" / "examples" / "careful_bot.py"

TROUBLED = """
import threading

calls = 0

def move(view):
    global calls
    calls += 1
    if calls == 1:
        raise KeyError("oops")
    if calls == 2:
        return {"type": "bank", "keep": [2, 2, 3, 3, 4, 6]}
    if calls == 3:
        return "roll"
    threading.Event().wait()
"""


class Worker:
    def __init__(self, process, output):
        self.process, self._output = process, output

    async def says(self, words):
        await until(lambda: words in self._output.read_text())


@contextmanager
def worker(home, *arguments, **variables):
    output = home / f"output-{len(list(home.glob('output-*')))}"
    with (
        output.open("w") as file,
        subprocess.Popen(
            [TENK, "bot", *arguments],
            env=user_environment(home, **variables),
            stdout=file,
            stderr=file,
        ) as process,
    ):
        try:
            yield Worker(process, output)
        finally:
            process.kill()


def moves_of(log, seat):
    return [event for event in of_type(log, "rolled", "kept", "banked") if event["seat"] == seat]
