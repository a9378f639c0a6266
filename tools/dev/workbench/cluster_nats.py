"""A nats-server whose clusters always form, and whose replicas stay alike through faults."""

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
    """The machine's own, unless that is too old and a newer one has been got."""
    own, newer = find_programs().nats, folder_of(NATS) / "usr/sbin" / NATS
    return newer if not _is_chosen() and not _is_sound(own) and _is_sound(newer) else own


def get_cluster_nats() -> None:
    if _is_sound(find_cluster_nats()):
        return
    version = ".".join(map(str, MIN_CLUSTER_VERSION))
    needed = f"The tests of clusters can fail without {NATS} {version} or later on the PATH."
    if _is_chosen() or not (
        apt.available() and platform.freedesktop_os_release()["ID"] == "debian"
    ):
        raise Fault(needed)
    try:
        unpack(NATS, debian_release=_DEBIAN_14)
    except Fault as fault:
        raise Fault(f"{needed} {fault}") from None
    if not _is_sound(find_cluster_nats()):
        raise Fault(f"{needed} Debian's is older, or does not run here.")


def _is_chosen() -> bool:
    return "TENK_PROGRAMS_PATH" in os.environ


def _is_sound(program: Path) -> bool:
    try:
        asked = [str(program), "--version"]
        said = subprocess.check_output(asked, env=environment_for(program), text=True)
    except (OSError, subprocess.CalledProcessError):
        return False
    return tuple(map(int, re.findall(r"\d+", said)[:3])) >= MIN_CLUSTER_VERSION
