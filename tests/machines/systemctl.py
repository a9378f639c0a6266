"""A stand-in for `systemctl`, which runs a unit as its `[Service]` section says.

It runs inside a machine, with the standard library alone. It refuses a directive that it does not
know, so that no new line of a unit goes untried without notice.
"""

import os
import pwd
import shlex
import shutil
import signal
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

UNIT_FOLDERS = (Path("/etc/systemd/system"), Path("/lib/systemd/system"))
LOGS = Path("/var/log/units")
PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin"
POLL_S = 0.05

_APPLIED = {
    *("EnvironmentFile", "ExecStartPre", "ExecStart", "ExecReload", "KillSignal", "Restart"),
    *("RestartSec", "TimeoutStopSec", "StateDirectory", "StateDirectoryMode", "User", "Group"),
    *("NoNewPrivileges", "AmbientCapabilities", "PrivateTmp", "ProtectHome", "ProtectSystem"),
}
_IGNORED = {"Type", "LimitNOFILE", "LimitNPROC"}
_READ_ONLY = {"full": ("/usr", "/etc"), "strict": ("/usr", "/etc", "/opt", "/var", "/run")}
_HOME_MODE = {"yes": "000", "tmpfs": "755"}


class Unit:
    def __init__(self, name):
        self.name, self._lines = name, defaultdict(list)
        self._pid_file = Path(f"/run/{name}.pid")
        self._wanted = Path(f"/run/{name}.wanted")
        template, at, instance = name.partition("@")
        file = f"{template}{at}.service"
        unit = next(folder / file for folder in UNIT_FOLDERS if (folder / file).exists())
        for path in (unit, *sorted(UNIT_FOLDERS[0].glob(f"{file}.d/*.conf"))):
            section = path.read_text().partition("[Service]\n")[2].partition("\n[")[0]
            for line in section.replace("%i", instance).splitlines():
                if line and not line.startswith("#"):
                    key, _, value = line.partition("=")
                    self._lines[key].append(value)
        if unknown := self._lines.keys() - _APPLIED - _IGNORED:
            sys.exit(f"{file} has {', '.join(unknown)}, which {__file__} must learn.")
        self._user = pwd.getpwnam(self._get("User"))

    def start(self):
        if self._pid_file.exists():
            return
        LOGS.mkdir(exist_ok=True)
        self._wanted.touch()
        with (LOGS / f"{self.name}.log").open("a") as log:
            command = [sys.executable, "-I", __file__, "supervise", self.name]
            supervisor = subprocess.Popen(command, stdout=log, stderr=log, cwd="/")
        while not self._pid_file.exists():
            if supervisor.poll() is not None:
                sys.exit(f"{self.name} did not start.")
            time.sleep(POLL_S)

    def stop(self):
        if not self._pid_file.exists():
            return
        self._wanted.unlink()
        os.kill(int(self._pid_file.read_text()), signal.Signals[self._get("KillSignal", "SIGTERM")])
        give_up_s = time.monotonic() + float(self._get("TimeoutStopSec", "90").rstrip("s"))
        while self._pid_file.exists():
            if time.monotonic() > give_up_s:
                sys.exit(f"{self.name} did not stop in time.")
            time.sleep(POLL_S)

    def restart(self):
        self.stop()
        self.start()

    def reload(self):
        for line in self._lines["ExecReload"]:
            self._run(line.replace("$MAINPID", self._pid_file.read_text()))

    def supervise(self):
        for folder in self._state_folders():
            folder.mkdir(int(self._get("StateDirectoryMode", "755"), 8), exist_ok=True)
            shutil.chown(folder, self._user.pw_uid, self._user.pw_gid)
        while self._wanted.exists():
            for line in self._lines["ExecStartPre"]:
                self._run(line)
            process = self._spawn(self._get("ExecStart"))
            self._pid_file.write_text(str(process.pid))
            process.wait()
            self._pid_file.unlink()
            if not self._wanted.exists():
                return
            last_line = (LOGS / f"{self.name}.log").read_text().strip().rpartition("\n")[2]
            with (LOGS / "exits").open("a") as exits:
                print(f"{self.name} exited with {process.returncode}: {last_line}", file=exits)
            if self._get("Restart") != "always":
                return
            time.sleep(float(self._get("RestartSec")))

    def _get(self, key, default=None):
        return self._lines[key][-1] if self._lines[key] else default

    def _state_folders(self):
        return [Path("/var/lib", name) for name in self._lines["StateDirectory"]]

    def _run(self, line):
        if self._spawn(line).wait():
            sys.exit(f"{self.name}: `{line}` failed.")

    def _spawn(self, line):
        environment = {"PATH": PATH, "USER": self._user.pw_name, "HOME": self._user.pw_dir}
        for file in self._lines["EnvironmentFile"]:
            environment |= dict(word.split("=", 1) for word in shlex.split(Path(file).read_text()))
        command = shlex.split(line.removeprefix("+"))
        if not line.startswith("+"):  # a line with a plus runs as root, outside the sandbox
            script = "\n".join([*self._mounts(), 'exec "$@"'])
            command = ["unshare", "--mount", "sh", "-ec", script, "sh", *self._setpriv(), *command]
        return subprocess.Popen(command, env=environment, cwd="/")

    def _mounts(self):
        if protection := self._get("ProtectSystem"):
            yield from (f"mount --bind -o ro {each} {each}" for each in _READ_ONLY[protection])
        yield from (f"mount --bind {each} {each}" for each in self._state_folders())
        yield from (f"mount -o remount,bind,rw {each}" for each in self._state_folders())
        if protection := self._get("ProtectHome"):
            options = f"ro,mode={_HOME_MODE[protection]}"
            yield from (f"mount -t tmpfs -o {options} none {each}" for each in ("/home", "/root"))
        if self._get("PrivateTmp") in ("yes", "true"):
            yield from (f"mount -t tmpfs none {each}" for each in ("/tmp", "/var/tmp"))

    def _setpriv(self):
        group = self._get("Group", self._user.pw_gid)
        yield from ("setpriv", f"--reuid={self._user.pw_uid}", f"--regid={group}", "--init-groups")
        if self._get("NoNewPrivileges") == "yes":
            yield "--no-new-privs"
        for capability in self._get("AmbientCapabilities", "").lower().split():
            for kind in ("inh", "ambient"):
                yield f"--{kind}-caps=+{capability.removeprefix('cap_')}"


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["daemon-reload"]:
            pass  # each call reads the unit's files again
        case ["enable", "--now", *names]:
            for name in names:
                Unit(name).start()
        case ["start" | "stop" | "restart" | "reload" | "supervise" as verb, *names]:
            for name in names:
                getattr(Unit(name), verb)()
        case words:
            sys.exit(f"{__file__} must learn `systemctl {shlex.join(words)}`.")
