"""The packages of package.json, and the Node.js that runs them."""

import filecmp
import os
import shutil
import subprocess
from importlib.resources import files
from pathlib import Path

from tenthousand.runtime.fault import Fault
from tenthousand_cli.stack import apt
from workbench.unpacking import folder_of, unpack

PROJECT = Path(__file__).parents[3]
PACKAGES = PROJECT / "node_modules"

_LOCK = PROJECT / "package-lock.json"
_INSTALLED = PACKAGES / ".installed-lock.json"


def get_packages() -> None:
    if _INSTALLED.exists() and filecmp.cmp(_LOCK, _INSTALLED, shallow=False):
        return
    print("Installing the packages of package.json into node_modules.", flush=True)
    npm, environment = npm_command()
    install = [*npm, "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]
    if subprocess.run(install, cwd=PROJECT, env=environment, check=False).returncode:
        raise Fault("npm could not install the packages of package.json.")
    shutil.copyfile(_LOCK, _INSTALLED)


def run_tool(name: str, arguments: list[str]) -> int:
    """`name` is a program in node_modules/.bin, or the absolute path of another."""
    command = [node(), str(PACKAGES / ".bin" / name), *arguments]
    return subprocess.run(command, cwd=PROJECT, check=False).returncode


def node() -> str:
    """Playwright brings a Node.js, so the machine needs none."""
    return str(files("playwright") / "driver" / "node")


def npm_command() -> tuple[list[str], dict[str, str]]:
    if found := shutil.which("npm"):
        return [found], dict(os.environ)
    if not apt.available():
        raise Fault("Please install Node.js with npm.")
    if not folder_of("npm").exists():
        unpack("npm")
    # Debian ships npm's dependencies as separate packages, which NODE_PATH must name.
    modules = [root / "usr/share/nodejs" for root in (folder_of("npm"), Path("/"))]
    environment = {**os.environ, "NODE_PATH": os.pathsep.join(map(str, modules))}
    return [node(), str(modules[0] / "npm/bin/npm-cli.js")], environment
