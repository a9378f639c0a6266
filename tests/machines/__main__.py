"""Follow the three-machine walk-through in network namespaces, cut the network, and check.

This module only starts the run, as the first process of new namespaces. Every file that the run
writes is in memory that is mounted there. So however the run ends, the kernel ends its processes,
and removes its links, rules and mounts.
"""

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path

from tenthousand.runtime.fault import Fault
from tests.machines.cuts import CUTS
from tests.machines.network import get_nft

PROGRAMS = ("apt-get", "ip", "nsenter", "setpriv", "unshare")
NAMESPACES = ("--net", "--mount", "--ipc", "--pid", "--mount-proc")


def main():
    parser = argparse.ArgumentParser(prog="make machines ARGS=", description=__doc__.split("\n")[0])
    parser.add_argument("--cut", action="append", choices=CUTS, help="only this; can be repeated")
    parser.add_argument("--tables", type=int, default=40)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="a folder to leave the logs in")
    asked = parser.parse_args()
    if os.geteuid() != 0:
        raise Fault("`make machines` needs root, to make network and mount namespaces.")
    if missing := [program for program in PROGRAMS if not shutil.which(program)]:
        raise Fault(f"`make machines` needs Debian with iproute2. It lacks {', '.join(missing)}.")
    get_nft()
    with Path("/proc/self/ns/net").open() as outside:
        options = {
            "outside_fd": outside.fileno(),
            "cuts": asked.cut or list(CUTS),
            "tables": asked.tables,
            "seed": asked.seed,
            "keep": asked.keep and str(asked.keep.resolve()),
        }
        command = ["setpriv", "--pdeathsig=KILL", "unshare", *NAMESPACES, "--kill-child"]
        command += [sys.executable, "-c", f"from tests.machines.run import main; main(**{options})"]
        # In a session of its own, the run does not get Ctrl-C. This process does, and kills it.
        return subprocess.call(
            command, stdin=subprocess.DEVNULL, pass_fds=[outside.fileno()], start_new_session=True
        )


try:
    sys.exit(main())
except Fault as fault:
    sys.exit(str(fault))
except KeyboardInterrupt:
    sys.exit(130)
