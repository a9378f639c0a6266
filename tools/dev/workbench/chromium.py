"""Find a Chromium for the browser tests, or get one."""

import os
import shutil
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import escape

from tenthousand.runtime.fault import Fault
from tenthousand_cli.stack import apt
from tenthousand_cli.stack.programs import libraries_in
from workbench.unpacking import folder_of, unpack

# The headless shell is faster than full Chromium, which builds a window around each page.
_SHELL = "chromium-headless-shell"
_NAMES = (
    _SHELL,
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
_INSTALL_HINT = "Please install Chromium or Chrome, or name one in TENK_CHROMIUM."


class Chromium(NamedTuple):
    program: str
    environment: dict[str, str]


def find_chromium() -> Chromium:
    if found := _installed() or _unpacked():
        return found
    raise Fault(f"Cannot find Chromium. Run `make test`, which gets it. Or: {_INSTALL_HINT}")


def get_chromium() -> None:
    if _installed() or _unpacked():
        return
    if not apt.available() or folder_of(_SHELL).exists():
        raise Fault(_INSTALL_HINT)
    unpack(_SHELL, "fonts-dejavu-core")
    if not _unpacked():  # Ubuntu's package only points to a snap
        raise Fault(_INSTALL_HINT)


def _installed() -> Chromium | None:
    if named := os.environ.get("TENK_CHROMIUM"):
        if not shutil.which(named):
            raise Fault(f"TENK_CHROMIUM is {named}, which is not a program.")
        return Chromium(shutil.which(named) or named, {})
    return next((Chromium(path, {}) for path in map(shutil.which, _NAMES) if path), None)


def _unpacked() -> Chromium | None:
    root = folder_of(_SHELL)
    program = root / "usr/lib/chromium" / _SHELL
    if not program.exists():
        return None
    libraries = [*libraries_in(root), *root.glob("usr/lib/*-linux-*/pulseaudio")]
    paths = os.pathsep.join(map(str, [program.parent, *libraries]))
    return Chromium(str(program), {"LD_LIBRARY_PATH": paths, "FONTCONFIG_FILE": str(_fonts(root))})


def _fonts(root: Path) -> Path:
    """Use only the unpacked font. It is wide, so text that fits in it fits in any other."""
    settings = root / "fonts.conf"
    if not settings.exists():
        settings.write_text(
            '<fontconfig><dir prefix="relative">usr/share/fonts</dir>'
            f"<cachedir>{escape(str(root / 'font-cache'))}</cachedir></fontconfig>\n"
        )
    return settings
