"""Find WebKitGTK's WebDriver, and the X server that its window needs, or get them."""

import os
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

from tenthousand.runtime.fault import Fault
from tenthousand_cli.stack import apt
from tenthousand_cli.stack.programs import libraries_in
from workbench.browser import FONT_PACKAGE, environment_in
from workbench.unpacking import folder_of, unpack

_PACKAGE = "webkit2gtk-driver"
_BROWSER = "usr/lib/*/webkit2gtk-4.*/MiniBrowser"
_INSTALL_HINT = f"Please install {_PACKAGE} and xvfb."


class WebKit(NamedTuple):
    """The programs must be started with `root` as their working directory."""

    root: Path
    driver: Path
    browser: Path
    x_server: Path
    environment: dict[str, str]


def find_webkit() -> WebKit:
    if found := _found():
        return found
    raise Fault(f"Cannot find WebKit. Run `make test-all`, which gets it. Or: {_INSTALL_HINT}")


def get_webkit() -> None:
    if not _found() and apt.available() and not folder_of(_PACKAGE).exists():
        # apt leaves out a dependency that the system has, so name those that must be unpacked.
        needed = ("libwebkit2gtk-4.1-0", "xvfb", "x11-xkb-utils", "xkb-data", "shared-mime-info")
        unpack(_PACKAGE, *needed, FONT_PACKAGE, prepare=_prepare)
    if not _found():
        raise Fault(_INSTALL_HINT)


def _found() -> WebKit | None:
    for root in (Path("/"), folder_of(_PACKAGE)):
        driver, x_server = root / "usr/bin/WebKitWebDriver", root / "usr/bin/Xvfb"
        browser = next(root.glob(_BROWSER), None)
        if browser and driver.exists() and x_server.exists():
            environment = {} if root == Path("/") else _environment(root)
            return WebKit(root, driver, browser, x_server, environment)
    return None


def _environment(root: Path) -> dict[str, str]:
    """WebKit needs Mesa's OpenGL for 3D transforms, and GStreamer's plugins for sound."""

    def folders(pattern: str) -> str:
        return os.pathsep.join(map(str, [*root.glob(pattern), *Path("/").glob(pattern)]))

    return {
        **environment_in(root),
        "XDG_DATA_DIRS": folders("usr/share"),
        "LIBGL_DRIVERS_PATH": folders("usr/lib/*/dri"),
        "__EGL_VENDOR_LIBRARY_DIRS": folders("usr/share/glvnd/egl_vendor.d"),
        "GST_PLUGIN_PATH": folders("usr/lib/*/gstreamer-1.0"),
        "GST_REGISTRY_FORK": "no",
    }


def _prepare(root: Path) -> None:
    _relocate(root)
    # Installing would build this database. Without it, GTK cannot load an icon, and aborts.
    command = [root / "usr/bin/update-mime-database", root / "usr/share/mime"]
    environment = {"LD_LIBRARY_PATH": os.pathsep.join(map(str, libraries_in(root)))}
    if subprocess.run(command, env=environment, capture_output=True, check=False).returncode:
        raise Fault(_INSTALL_HINT)


def _relocate(root: Path) -> None:
    """Make WebKit and Xvfb look for their helper programs under the working directory.

    Each has the helpers' folder compiled in, with no option to change it. The relative path that
    replaces it has the same length, so nothing else in the file moves.
    """
    for pattern, folder in (
        ("usr/lib/*/libwebkit2gtk-4.1.so.0", rb"lib/[\w-]+/webkit2gtk-4\.1"),
        ("usr/bin/Xvfb", rb"bin\0"),
    ):
        (file,) = root.glob(pattern)
        file.write_bytes(re.sub(rb"\0/usr/(%b)" % folder, rb"\0usr//\1", file.read_bytes()))
