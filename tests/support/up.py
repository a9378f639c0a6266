"""`tenk` as a user runs it: real processes, with a home folder of their own."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from tests.support.ports import free_port
from tests.support.waiting import until

TENK = str(Path(sys.executable).with_name("tenk"))
COMMAND_TIMEOUT_S = 60


def user_environment(home, **extra):
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("TENK_", "XDG_"))}
    # The servers' programs may be unpacked in the real cache folder.
    inherited["XDG_CACHE_HOME"] = os.environ.get("XDG_CACHE_HOME", str(Path.home() / ".cache"))
    return {**inherited, "HOME": str(home), "TERM": "xterm-256color", **extra}


def tenk(home, *arguments, typed="", program=None, **variables):
    return subprocess.run(
        [program or TENK, *map(str, arguments)],
        env=user_environment(home, **variables),
        input=typed,
        capture_output=True,
        text=True,
        timeout=COMMAND_TIMEOUT_S,
    )


def one_line_error(done):
    assert done.returncode == 1
    (line,) = done.stderr.splitlines()
    return line


def alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class Up:
    def __init__(self, home):
        self.home = home
        self.data = home / "a data folder"
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.process = None
        self._output = home / "output"

    async def start(self, *arguments, **variables):
        self.launch(*arguments, **variables)
        await until(lambda: "Ctrl-C" in self.output or self.process.poll() is not None)
        assert self.process.poll() is None, self.output

    def launch(self, *arguments, program=None, **variables):
        with self._output.open("w") as output:
            self.process = subprocess.Popen(
                [program or TENK, "up", "--data", self.data, "--port", str(self.port), *arguments],
                env=user_environment(self.home, **variables),
                stdout=output,
                stderr=output,
            )

    async def stop(self, how=signal.SIGINT):
        self.process.send_signal(how)
        await until(lambda: self.process.poll() is not None)

    @property
    def output(self):
        return self._output.read_text()

    @property
    def settings(self):
        return dict(line.split("=", 1) for line in (self.data / "env").read_text().splitlines())

    def descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def child(self, word):
        """This stack's own child that has the word in its command line."""
        for child in psutil.Process(self.process.pid).children():
            with suppress(psutil.NoSuchProcess):
                if word in (Path(part).name for part in child.cmdline()[:4]):
                    return child
        return None
