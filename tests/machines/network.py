"""A bridge in this process's own network namespace, and the cuts that it can make."""

import json
import os
import subprocess
from contextlib import contextmanager

from tenthousand_cli.stack.programs import libraries_in
from workbench.unpacking import folder_of, unpack

# The players and Postgres are at the bridge's own address.
BRIDGE = "10.0.0.254"


def get_nft():
    if not folder_of("nftables").exists():
        unpack("nftables")


def make_bridge():
    _ip(
        "link set lo up",
        "link add bridge0 type bridge",
        f"address add {BRIDGE}/24 dev bridge0",
        "link set bridge0 up",
    )


def plug_in(pid, address):
    """Link that process's network namespace to the bridge. It gets no route to anywhere else."""
    _ip(
        f"link add port{pid} type veth peer name eth0 netns {pid}",
        f"link set port{pid} master bridge0 up",
    )
    inside = ("link set lo up", f"address add {address}/24 dev eth0", "link set eth0 up")
    _ip(*inside, prefix=("nsenter", f"--target={pid}", "--net"))


@contextmanager
def cut(these, those, port=None):
    """Silently drop the packets between two sets of addresses, or only those of one TCP port."""
    rules = "".join(
        f"ip saddr {{ {', '.join(senders)} }} ip daddr {{ {', '.join(receivers)} }} {only} "
        "counter name dropped drop\n"
        for senders, receivers in ((these, those), (those, these))
        for only in ((f"tcp sport {port}", f"tcp dport {port}") if port else ("",))
    )
    # Packets to the bridge's own address pass only the first hook, and those from it the second.
    chains = "".join(
        f"chain {hook} {{ type filter hook {hook} priority 0\n{rules}}}\n"
        for hook in ("prerouting", "postrouting")
    )
    _nft(f"table bridge cut {{\ncounter dropped {{}}\n{chains}}}")
    try:
        yield
        counter = json.loads(_nft("--json", "list counter bridge cut dropped"))["nftables"][-1]
        assert counter["counter"]["packets"], "The cut dropped no packet."
    finally:
        _nft("delete table bridge cut")


def _ip(*lines, prefix=()):
    subprocess.run([*prefix, "ip", "-batch", "-"], input="\n".join(lines), text=True, check=True)


def _nft(*arguments):
    root = folder_of("nftables")
    libraries = {"LD_LIBRARY_PATH": os.pathsep.join(map(str, libraries_in(root)))}
    return subprocess.check_output([root / "usr/sbin/nft", *arguments], env=libraries, text=True)
