"""What the sdist and the wheels hold. test_installs.py goes on to install and run them."""

import shutil
import tarfile
import tomllib
import zipfile
from pathlib import Path

import pytest

from tests.packaging.building import PROJECT, build

pytestmark = pytest.mark.slow

PYPROJECT = tomllib.loads((PROJECT / "pyproject.toml").read_text())
PACKAGES = PYPROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
RELEASE = f"tenthousand-{PYPROJECT['project']['version']}"
BESIDE_THEM = {"pyproject.toml", "README.md", "LICENSE", ".gitignore"}
STRAYS = ("data/servers.json", "deploy/.env", "notes.txt", f"{PACKAGES[0]}/__pycache__/a.pyc")


def files_of(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def files_under(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix() for path in files}


def test_both_wheels_hold_the_whole_product_and_the_sdist_nothing_else(tmp_path):
    checkout = tmp_path / "checkout"
    for package in PACKAGES:
        litter = shutil.ignore_patterns("__pycache__", ".DS_Store")
        shutil.copytree(PROJECT / package, checkout / package, ignore=litter)
    for name in BESIDE_THEM:
        shutil.copy(PROJECT / name, checkout)
    sources = files_under(checkout)
    product = {
        f"{Path(package).name}/{name}"
        for package in PACKAGES
        for name in files_under(checkout / package)
    }
    for stray in STRAYS:
        (checkout / stray).parent.mkdir(exist_ok=True)
        (checkout / stray).write_text("private")

    with tarfile.open(build(checkout, "sdist", tmp_path / "sdist")) as sdist:
        sdist.extraction_filter = getattr(tarfile, "data_filter", None)  # since Python 3.11.4
        sdist.extractall(tmp_path)
    assert files_under(tmp_path / RELEASE) == sources | {"PKG-INFO"}

    wheel = files_of(build(checkout, "wheel", tmp_path / "direct"))
    assert wheel == files_of(build(tmp_path / RELEASE, "wheel", tmp_path / "from the sdist"))
    assert {name for name in wheel if not name.startswith(RELEASE)} == product
    assert set(wheel) > {
        "tenthousand/py.typed",
        "tenthousand/solved/classic.solved",
        "tenthousand/store/migrations/versions/0001_tables_and_guests.py",
        "tenthousand_gateway/web/index.html",
        "tenthousand_gateway/web/manifest.webmanifest",
        "tenthousand_gateway/web/images/invitation.png",
        f"{RELEASE}.dist-info/licenses/LICENSE",
    }
