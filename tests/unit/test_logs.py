"""Logs that cannot be written, and logs that grow."""

import json
import os
import subprocess
import sys

import pytest

from tenthousand_cli.stack import child as child_module
from tenthousand_cli.stack.child import Child
from tests.support.waiting import until

PREAMBLE = """
import logging, os, resource
from tenthousand.runtime.logs import configure_logs, log
configure_logs("info")
"""


def run(script, stderr):
    command = [sys.executable, "-c", PREAMBLE + script]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=stderr, text=True, timeout=60)
    return done.returncode, done.stdout


def test_a_process_outlives_the_reader_of_its_log():
    reader, writer = os.pipe()
    os.close(reader)
    script = "log.error('ours'); logging.error('a library'); print('alive')"
    assert run(script, writer) == (0, "alive\n")
    os.close(writer)


def test_lines_that_do_not_fit_are_dropped_and_the_next_one_is_whole(tmp_path):
    script = """
limits = resource.getrlimit(resource.RLIMIT_FSIZE)
resource.setrlimit(resource.RLIMIT_FSIZE, (10, limits[1]))
log.info("cut short"); log.info("dropped"); logging.error("dropped too")
resource.setrlimit(resource.RLIMIT_FSIZE, limits)
log.info("whole")
"""
    with (tmp_path / "log").open("ab") as file:
        assert run(script, file) == (0, "")
    cut, whole = (tmp_path / "log").read_text().splitlines()
    assert (len(cut), json.loads(whole)["event"]) == (10, "whole")


@pytest.fixture
def talker(tmp_path, monkeypatch):
    """A child that has written 100 lines, and writes one more once there is a file `go`."""
    monkeypatch.setattr(child_module, "MAX_LOG_BYTES", 50)
    script = 'seq 1000 1099; until [ -e "$0" ]; do sleep 0.02; done; echo later'
    command = ["/bin/sh", "-c", script, tmp_path / "go"]
    child = Child("talker", command, tmp_path / "talker.log", {"PATH": os.defpath})
    yield child
    child.stop()


@pytest.mark.parametrize("copy_fails", [False, True])
async def test_a_log_is_rotated_under_its_running_writer(talker, tmp_path, copy_fails):
    older = tmp_path / "talker.log.1"
    if copy_fails:
        older.mkdir()
    talker.start()
    await until(lambda: talker.log.read_text().endswith("1099\n"))
    talker.rotate_log()
    (tmp_path / "go").touch()
    await until(lambda: not talker.running)
    talker.rotate_log()
    assert talker.log.read_text() == "later\n"
    assert copy_fails or older.read_text().split() == [str(n) for n in range(1091, 1100)]


def test_a_child_runs_without_a_log_that_cannot_be_made(tmp_path):
    child = Child(
        "toucher", ["/bin/sh", "-c", ': > "$0"', tmp_path / "ran"], tmp_path / "no/log", {}
    )
    child.run()
    child.rotate_log()
    assert (tmp_path / "ran").exists()
    assert "no message" in str(child.failure())
