"""Run `tenk` in a process forked from one that has already imported the code.

Importing takes most of a command's time. A test of start-up itself, of signals or of a command
that starts other processes uses `tests.support.up.tenk`.
"""

import multiprocessing
import os
import pkgutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from tenthousand_cli.main import main
from tests.support.up import COMMAND_TIMEOUT_S, user_environment

_PRELOADED_PACKAGES = ("tenthousand.app", "tenthousand_cli.audit", "tenthousand_cli.operating")
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    [
        "pytest",  # each fork imports this process's main script
        "tenthousand_cli.main",
        *(
            module.name
            for package in _PRELOADED_PACKAGES
            for module in pkgutil.iter_modules(import_module(package).__path__, f"{package}.")
        ),
    ]
)


def tenk(home, *arguments, typed="", **variables):
    command = ["tenk", *map(str, arguments)]
    with TemporaryDirectory() as folder:
        stdin, stdout, stderr = files = [Path(folder, name) for name in ("in", "out", "err")]
        stdin.write_text(typed)
        environment = user_environment(home, **variables)
        process = _FORKS.Process(target=_run_in_fork, args=(command, environment, *files))
        process.start()
        process.join(COMMAND_TIMEOUT_S)
        if process.is_alive():
            process.kill()
            raise subprocess.TimeoutExpired(command, COMMAND_TIMEOUT_S)
        return subprocess.CompletedProcess(
            command, process.exitcode, stdout.read_text(), stderr.read_text()
        )


def _run_in_fork(command, environment, stdin, stdout, stderr):
    os.environ.clear()
    os.environ.update(environment)
    sys.argv, sys.stdin = command, stdin.open()
    for stream, path in ((sys.stdout, stdout), (sys.stderr, stderr)):
        with path.open("w") as file:
            os.dup2(file.fileno(), stream.fileno())
    sys.modules.pop("pytest", None)  # otherwise Cyclopts warns that a test forgot its arguments
    main()
