"""What the three browsers have in common."""

import os
import shutil
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import escape

from tenthousand.runtime.fault import Fault
from tenthousand_cli.stack.programs import libraries_in

FONT_PACKAGE = "fonts-dejavu-core"


class Browser(NamedTuple):
    program: str
    environment: dict[str, str]


def installed(variable: str, names: tuple[str, ...]) -> Browser | None:
    """The program that the environment variable names, or else the first of `names` that exists."""
    if named := os.environ.get(variable):
        if not shutil.which(named):
            raise Fault(f"{variable} is {named}, which is not a program.")
        return Browser(shutil.which(named) or named, {})
    return next((Browser(path, {}) for path in map(shutil.which, names) if path), None)


def unpacked(root: Path, program: str) -> Browser | None:
    if not (root / program).exists():
        return None
    return Browser(str(root / program), environment_in(root, (root / program).parent))


def environment_in(root: Path, *own_libraries: Path) -> dict[str, str]:
    """An unpacked browser needs the libraries and the font that came with it."""
    libraries = [*own_libraries, *libraries_in(root), *root.glob("usr/lib/*-linux-*/pulseaudio")]
    paths = os.pathsep.join(map(str, libraries))
    return {"LD_LIBRARY_PATH": paths, "FONTCONFIG_FILE": str(_fonts(root))}


def _fonts(root: Path) -> Path:
    """Use only the unpacked font. It is wide, so text that fits in it fits in any other."""
    settings = root / "fonts.conf"
    if not settings.exists():
        settings.write_text(
            '<fontconfig><dir prefix="relative">usr/share/fonts</dir>'
            f"<cachedir>{escape(str(root / 'font-cache'))}</cachedir></fontconfig>\n"
        )
    return settings
