"""Put uv in a folder, given only Python. The Makefile runs this when uv is not on the PATH."""

import importlib.util
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tenthousand_cli.stack import apt

BY_HAND = "Please install uv (with `pipx install uv`, say), and run this again."


def pip_command(scratch: Path) -> list[str]:
    """pip knows this machine's package index and certificates. It can run from its own wheel."""
    if importlib.util.find_spec("pip"):
        return [sys.executable, "-m", "pip"]
    wheels: list[Path] = []
    if (bundled := importlib.util.find_spec("ensurepip")) and bundled.origin:
        wheels = list(Path(bundled.origin).parent.glob("_bundled/pip-*.whl"))
    if not wheels and apt.available():  # Debian's Python comes without pip
        with apt.private_apt() as packages:
            packages.unpack(["python3-pip-whl"], scratch)
        wheels = list(scratch.rglob("pip-*.whl"))
    if not wheels:
        sys.exit(f"This Python has no pip. {BY_HAND}")
    return [sys.executable, str(wheels[0] / "pip")]


def get_uv(folder: Path) -> None:
    print(f"Getting uv, which installs the Python packages, into {folder}.", flush=True)
    with tempfile.TemporaryDirectory(prefix="tenk-uv-") as name:
        scratch = Path(name)
        install = ["install", "--quiet", "--only-binary=:all:", f"--target={scratch / 'uv'}", "uv"]
        done = subprocess.run(
            [*pip_command(scratch), *install], capture_output=True, text=True, check=False
        )
        if done.returncode:
            sys.exit(f"{done.stderr}pip could not get uv. {BY_HAND}")
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy2(scratch / "uv" / "bin" / "uv", folder / "uv.new")
        (folder / "uv.new").replace(folder / "uv")


if __name__ == "__main__":
    try:
        get_uv(Path(sys.argv[1]))
    except (apt.AptFailed, OSError) as failure:
        sys.exit(f"Could not get uv: {failure}. {BY_HAND}")
