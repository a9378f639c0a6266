import sys

from tenthousand.runtime.fault import Fault
from workbench.checkers import get_checkers
from workbench.chromium import get_chromium
from workbench.cluster_nats import get_cluster_nats
from workbench.npm import get_packages, run_tool


def _get_all() -> str | None:
    """Go on after a failure, so that the tests which need the other programs can still run."""
    faults = []
    for get in (get_packages, get_chromium, get_checkers, get_cluster_nats):
        try:
            get()
        except Fault as fault:
            faults.append(str(fault))
    return "\n".join(faults) or None


try:
    match sys.argv[1:]:
        case ["get"]:
            sys.exit(_get_all())
        case ["get", "nats"]:
            get_cluster_nats()
        case ["run", tool, *arguments]:
            get_packages()
            sys.exit(run_tool(tool, arguments))
        case _:
            sys.exit("Usage: python -m workbench get [nats] | run TOOL [ARGUMENT…]")
except Fault as fault:
    sys.exit(str(fault))
