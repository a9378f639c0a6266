"""Move every Python package to its newest allowed version, and pin it in pyproject.toml.

uv's own lock file holds the addresses of one package index, so it would tie the project to that
index. Pins as constraints give every machine the same versions from whichever index it uses.
"""

import subprocess
import sys
import tomllib
from pathlib import Path

HEADING = "# Written by `make pins`.\n[tool.uv]\n"

project = Path("pyproject.toml")
before = project.read_text()
unpinned = before.partition(HEADING)[0].rstrip() + "\n"
project.write_text(unpinned)
try:
    subprocess.run([sys.argv[1], "lock", "--upgrade"], check=True)
except BaseException:
    project.write_text(before)
    raise

versions: dict[str, list[str]] = {}
for package in tomllib.loads(Path("uv.lock").read_text())["package"]:
    if "registry" in package["source"]:
        versions.setdefault(package["name"], []).append(package["version"])

# A package that needs different versions on different Pythons is held to the newest of them.
pins = "".join(
    f'    "{name}{"==" if len(found) == 1 else "<="}{found[-1]}",\n'
    for name, found in versions.items()
)
project.write_text(f"{unpinned}\n{HEADING}constraint-dependencies = [\n{pins}]\n")
