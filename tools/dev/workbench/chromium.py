"""Find a Chromium for the browser tests, or get one."""

from tenthousand.runtime.fault import Fault
from tenthousand_cli.stack import apt
from workbench.browser import FONT_PACKAGE, Browser, installed, unpacked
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


def find_chromium() -> Browser:
    if found := _found():
        return found
    raise Fault(f"Cannot find Chromium. Run `make test`, which gets it. Or: {_INSTALL_HINT}")


def get_chromium() -> None:
    if not _found() and apt.available() and not folder_of(_SHELL).exists():
        unpack(_SHELL, FONT_PACKAGE)
    if not _found():  # Ubuntu's package only points to a snap
        raise Fault(_INSTALL_HINT)


def _found() -> Browser | None:
    own = installed("TENK_CHROMIUM", _NAMES)
    return own or unpacked(folder_of(_SHELL), f"usr/lib/chromium/{_SHELL}")
