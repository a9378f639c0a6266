"""Find a Firefox for the browser tests, or get one."""

from tenthousand.runtime.fault import Fault
from tenthousand_cli.stack import apt
from workbench.browser import FONT_PACKAGE, Browser, installed, unpacked
from workbench.unpacking import folder_of, unpack

_PACKAGE = "firefox-esr"
_NAMES = (_PACKAGE, "firefox", "/Applications/Firefox.app/Contents/MacOS/firefox")
_INSTALL_HINT = "Please install Firefox, or name one in TENK_FIREFOX."


def find_firefox() -> Browser:
    if found := _found():
        return found
    raise Fault(f"Cannot find Firefox. Run `make test-all`, which gets it. Or: {_INSTALL_HINT}")


def get_firefox() -> None:
    if not _found() and apt.available() and not folder_of(_PACKAGE).exists():
        unpack(_PACKAGE, FONT_PACKAGE)
    if not _found():
        raise Fault(_INSTALL_HINT)


def _found() -> Browser | None:
    own = installed("TENK_FIREFOX", _NAMES)
    return own or unpacked(folder_of(_PACKAGE), f"usr/lib/{_PACKAGE}/{_PACKAGE}")
