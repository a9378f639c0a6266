"""Find or get a nats-server that is new enough to run a cluster reliably."""

import os
import platform
import re
import subprocess
from pathlib import Path

from tenthousand.app.migration import MIN_CLUSTER_VERSION
from tenthousand.runtime.fault import Fault
from tenthousand_cli.stack import apt
from tenthousand_cli.stack.programs import NATS, environment_for, find_programs
from workbench.unpacking import folder_of, unpack

_DEBIAN_14 = "forky"


def find_cluster_nats() -> Path:
    """The machine's own, unless it is too old and a newer one has been unpacked."""
    own, newer = find_programs().nats, folder_of(NATS) / "usr/sbin" / NATS
    return newer if not _path_is_set() and not _is_new(own) and _is_new(newer) else own


def get_cluster_nats() -> None:
    if _is_new(find_cluster_nats()):
        return
    version = ".".join(map(str, MIN_CLUSTER_VERSION))
    needed = f"The tests of clusters can fail without {NATS} {version} or later on the PATH."
    if _path_is_set() or not (
        apt.available() and platform.freedesktop_os_release()["ID"] == "debian"
    ):
        raise Fault(needed)
    try:
        unpack(NATS, debian_release=_DEBIAN_14)
    except Fault as fault:
        raise Fault(f"{needed} {fault}") from None
    if not _is_new(find_cluster_nats()):
        raise Fault(f"{needed} Debian's is older, or does not run here.")


def _path_is_set() -> bool:
    return "TENK_PROGRAMS_PATH" in os.environ


def _is_new(program: Path) -> bool:
    try:
        command = [str(program), "--version"]
        output = subprocess.check_output(command, env=environment_for(program), text=True)
    except (OSError, subprocess.CalledProcessError):
        return False
    return tuple(map(int, re.findall(r"\d+", output)[:3])) >= MIN_CLUSTER_VERSION
