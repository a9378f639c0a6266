"""A child process that cannot outlive this one, even after `kill -9`.

Each child has a watchdog: a shell that reads from a pipe which only this process holds open. If the
pipe closes with nothing written, this process has died, and the watchdog signals the child.
"""

import os
import pwd
import shutil
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

from tenthousand.runtime.fault import Fault

STOP_TIMEOUT_S = 10
MAX_LOG_BYTES = 10 * 1024**2

# The child's shell waits for a newline, which is sent once the watchdog is running.
_START_WHEN_TOLD = 'read _ && exec "$@"'
_WATCHDOG = 'read _ || kill -s "$1" "$2"'


class ChildFailed(Fault):
    def __init__(self, summary: str, log: Path) -> None:
        super().__init__(f"{summary} (see {log})")
        self.summary = summary


@dataclass(eq=False)
class Child:
    name: str
    command: Sequence[str | Path]
    log: Path
    environment: Mapping[str, str]
    stop_signal: signal.Signals = signal.SIGTERM
    orphan_signal: signal.Signals = signal.SIGKILL
    user: pwd.struct_passwd | None = None
    keep_fds: Sequence[int] = ()
    _process: subprocess.Popen[bytes] | None = field(default=None, init=False)
    _watchdog: subprocess.Popen[bytes] | None = field(default=None, init=False)

    def start(self) -> None:
        self._dismiss_watchdog()
        as_user: dict[str, Any] = {}
        if self.user is not None:
            as_user = {"user": self.user.pw_uid, "group": self.user.pw_gid, "extra_groups": []}
        with _append_to(self.log) as log:
            self._process = _shell(
                _START_WHEN_TOLD,
                self.command,
                stdout=log,
                env=self.environment,
                pass_fds=self.keep_fds,
                **as_user,
            )
        target = [self.orphan_signal.name.removeprefix("SIG"), str(self._process.pid)]
        self._watchdog = _shell(_WATCHDOG, target, stdout=subprocess.DEVNULL)
        _send_newline(self._process)

    @property
    def running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    @property
    def pid(self) -> int | None:
        return self._process.pid if self._process is not None and self.running else None

    def run(self) -> None:
        """Start it and wait for it to succeed."""
        self.start()
        assert self._process is not None
        try:
            if self._process.wait():
                raise self.failure()
        finally:
            self.stop()

    def failure(self) -> Fault:
        said = self.log.read_text(errors="replace") if self.log.is_file() else ""
        lines = said.strip().splitlines()[-5:] or ["no message"]
        errors = [line for line in lines if any(w in line for w in ("FATAL", "FTL", "error:"))]
        cause = (errors or lines)[-1].removeprefix("tenk: ")
        return ChildFailed(f"{self.name} failed: {cause}", self.log)

    def rotate_log(self) -> None:
        """Move a full log's last `MAX_LOG_BYTES` to NAME.log.1.

        The child appends to the file and never opens it again, so the file is copied and emptied.
        """
        with suppress(OSError):  # the log may have been deleted
            if self.log.stat().st_size <= MAX_LOG_BYTES:
                return
            with self.log.open("r+b") as log:
                log.seek(-MAX_LOG_BYTES, os.SEEK_END)
                log.readline()
                # On a full disk the copy fails, and emptying the log matters more.
                with suppress(OSError), Path(f"{self.log}.1").open("wb") as older:
                    shutil.copyfileobj(log, older)
                log.truncate(0)

    def ask_to_stop(self) -> None:
        if self._process is not None:
            self._process.send_signal(self.stop_signal)

    def kill(self) -> None:
        if self._process is not None:
            self._process.kill()

    def stop(self) -> None:
        self.ask_to_stop()
        self.await_exit()

    def await_exit(self) -> None:
        if self._process is not None:
            try:
                self._process.wait(STOP_TIMEOUT_S)
            except subprocess.TimeoutExpired:
                self._process.kill()
                self._process.wait()
        self._dismiss_watchdog()

    def _dismiss_watchdog(self) -> None:
        if self._watchdog is not None:
            _send_newline(self._watchdog)
            self._watchdog.wait()
            self._watchdog = None


def _append_to(log: Path) -> BinaryIO:
    """A child must start even if its log cannot be made, as on a full disk."""
    try:
        return log.open("ab")
    except OSError:
        return Path(os.devnull).open("ab")


def _shell(script: str, arguments: Sequence[str | Path], **options: Any) -> subprocess.Popen[bytes]:
    # With a new session, Ctrl-C reaches only this process, which stops the children in order.
    return subprocess.Popen(
        ["/bin/sh", "-c", script, "sh", *arguments],
        stdin=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        bufsize=0,
        cwd="/",
        start_new_session=True,
        **options,
    )


def _send_newline(process: subprocess.Popen[bytes]) -> None:
    assert process.stdin is not None
    with process.stdin, suppress(BrokenPipeError):
        process.stdin.write(b"\n")
