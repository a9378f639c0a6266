"""Print uv's option for the system's Python, if that is a quicker build of the one on the PATH.

pyenv and the like build without optimisations, and the service then takes about a tenth more CPU.
"""

import os
import subprocess
import sys
import sysconfig

SYSTEM = "/usr/bin/python3"
# Debian's has no ensurepip until python3-venv is installed, and `make test-all` needs it.
_ASK = "import ensurepip, sys; print(sys.version_info[:2])"


def is_quicker(python: str) -> bool:
    if sys.version_info < (3, 11) or not os.access(python, os.X_OK):
        return False
    if "--enable-optimizations" in (sysconfig.get_config_var("CONFIG_ARGS") or ""):
        return False
    said = subprocess.run([python, "-c", _ASK], capture_output=True, text=True, check=False)
    return said.stdout.strip() == str(sys.version_info[:2])


if __name__ == "__main__" and "UV_PYTHON" not in os.environ and is_quicker(SYSTEM):
    print(f"--python={SYSTEM}")
