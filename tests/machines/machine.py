"""One machine: a network namespace, and this system's files with its own changes kept in memory."""

import asyncio
import os
import shlex
import subprocess
import sys
from pathlib import Path

from tenthousand.runtime.fault import Fault
from tests.deploy.files import PROJECT
from tests.machines import systemctl
from tests.machines.network import plug_in

OVERLAID = ("etc", "home", "opt", "root", "usr", "var")

# The stand-ins are shell functions, so that only a script's own lines call them. The installers
# alone run in the network from which the run was started, since they need the package indexes.
_PRELUDE = """
systemctl() {{ {python} -I {systemctl} "$@"; }}
outside() {{ nsenter --net={outside} "$@"; }}
make() {{ outside make "$@"; }}
uv() {{ outside uv "$@"; }}
apt-get() {{ outside apt-get --yes "$@"; }}
"""


class Machine:
    def __init__(self, address, scratch, outside_fd):
        self.address = address
        self._prelude = _PRELUDE.format(
            python=shlex.quote(sys.executable),
            systemctl=shlex.quote(systemctl.__file__),
            outside=f"/proc/{os.getpid()}/fd/{outside_fd}",
        )
        mounts = []
        for name in OVERLAID:
            upper, work = (scratch / address / name / layer for layer in ("upper", "work"))
            work.mkdir(parents=True)
            upper.mkdir(Path("/", name).stat().st_mode)
            layers = f"lowerdir=/{name},upperdir={upper},workdir={work}"
            mounts.append(f"mount -t overlay -o {layers} none /{name}")
        # With an empty /run, a package's scripts cannot reach this system's own systemd.
        script = [*mounts, "mount -t tmpfs -o mode=755 none /run", "echo up", "exec sleep infinity"]
        command = ["unshare", "--net", "--mount", "sh", "-ec", "\n".join(script)]
        self._holder = subprocess.Popen(command, stdout=subprocess.PIPE)
        if not self._holder.stdout.readline():
            raise Fault(f"Cannot make the namespaces of {address}.")
        plug_in(self._holder.pid, address)
        # This file is often a link into /run.
        resolver = Path("/etc/resolv.conf")
        self.path(resolver).unlink(missing_ok=True)
        self.path(resolver).write_bytes(resolver.read_bytes())

    def path(self, inside):
        return Path(f"/proc/{self._holder.pid}/root{inside}")

    async def shell(self, script):
        """Run lines as root in the checkout, and give their output. Any failure stops them."""
        environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("TENK_", "MAKE", "PYTHONPATH", "VIRTUAL_ENV"))
        }
        environment["PATH"] = f"{systemctl.PATH}:{environment['PATH']}"
        process = await asyncio.create_subprocess_exec(
            *("nsenter", f"--target={self._holder.pid}", "--net", "--mount"),
            *("bash", "-ec", f"{self._prelude}cd {shlex.quote(str(PROJECT))}\n{script}"),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=environment,
        )
        said = (await process.communicate())[0].decode()
        if process.returncode:
            raise Fault(f"On {self.address}, this failed:\n{script}\nIt said:\n{said[-3000:]}")
        return said

    def log(self, name):
        file = self.path(systemctl.LOGS / name)
        return file.read_text(errors="replace").splitlines() if file.exists() else []
