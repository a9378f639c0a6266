"""The browser game's files, read and compressed once."""

import gzip
import hashlib
from pathlib import Path
from typing import NamedTuple

from tenthousand_gateway.client_types import client_types

WEB = Path(__file__).with_name("web")

_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


class WebFile(NamedTuple):
    media_type: str
    plain: bytes
    gzipped: bytes


class WebFiles:
    """The page links to the other files under `version`, their hash, so browsers can cache them."""

    def __init__(self, folder: Path = WEB) -> None:
        paths = sorted(path for path in folder.rglob("*") if path.suffix in _MEDIA_TYPES)
        self.files = {
            path.relative_to(folder).as_posix(): _file(_MEDIA_TYPES[path.suffix], path.read_bytes())
            for path in paths
        }
        whole = b"".join(name.encode() + file.plain for name, file in self.files.items())
        self.version = hashlib.sha256(whole).hexdigest()[:12]
        self.page = _file(
            "text/html", self._render_page((folder / "index.html").read_text("utf-8"))
        )
        self.client_types = _file("text/plain", client_types(folder).encode())

    def _render_page(self, page: str) -> bytes:
        # Preloading saves the browser from finding the modules one import at a time.
        preloads = "\n".join(
            f'<link rel="modulepreload" href="/web/VERSION/{name}" />'
            for name in self.files
            if name.endswith(".js")
        )
        return page.replace("<!-- modules -->", preloads).replace("VERSION", self.version).encode()


def _file(media_type: str, plain: bytes) -> WebFile:
    return WebFile(media_type, plain, gzip.compress(plain, mtime=0))
