import sys
from collections.abc import Callable

from tenthousand.runtime.fault import Fault
from workbench.checkers import get_checkers
from workbench.chromium import get_chromium
from workbench.cluster_nats import get_cluster_nats
from workbench.firefox import get_firefox
from workbench.npm import get_packages, run_tool
from workbench.webkit import get_webkit


def _get_all(*getters: Callable[[], None]) -> str | None:
    """Go on after a failure, so that the tests which need the other programs can still run."""
    faults = []
    for get in getters:
        try:
            get()
        except Fault as fault:
            faults.append(str(fault))
    return "\n".join(faults) or None


try:
    match sys.argv[1:]:
        case ["get"]:
            sys.exit(_get_all(get_packages, get_chromium, get_checkers, get_cluster_nats))
        case ["get", "browsers"]:
            sys.exit(_get_all(get_firefox, get_webkit))
        case ["get", "nats"]:
            get_cluster_nats()
        case ["run", tool, *arguments]:
            get_packages()
            sys.exit(run_tool(tool, arguments))
        case _:
            sys.exit("Usage: python -m workbench get [browsers | nats] | run TOOL [ARGUMENT…]")
except Fault as fault:
    sys.exit(str(fault))
