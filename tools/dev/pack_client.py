"""Write the ES module and its types as an npm package's tarball, into the given folder."""

import io
import json
import sys
import tarfile
from importlib.metadata import version
from pathlib import Path

from tenthousand_gateway.web_files import WEB, client_types

NAME = "tenthousand-client"
PROJECT = Path(__file__).parents[2]


def pack(folder: Path) -> Path:
    manifest = {
        "name": NAME,
        "version": version("tenthousand"),
        "description": "The client of a Ten Thousand (Farkle) gateway, for browsers and Node.js",
        "license": "MIT",
        "type": "module",
        "exports": {".": {"types": "./client.d.ts", "default": "./client.js"}},
        # Tools that predate `exports` read these two.
        "main": "./client.js",
        "types": "./client.d.ts",
        "sideEffects": False,
    }
    files = {
        "package.json": json.dumps(manifest, indent=2).encode(),
        "client.js": (WEB / "api/client.js").read_bytes(),
        "client.d.ts": client_types().encode(),
        "LICENSE": (PROJECT / "LICENSE").read_bytes(),
    }
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{NAME}-{manifest['version']}.tgz"
    with tarfile.open(path, "w:gz") as tarball:
        for name, content in files.items():
            entry = tarfile.TarInfo(f"package/{name}")
            entry.size = len(content)
            tarball.addfile(entry, io.BytesIO(content))
    return path


if __name__ == "__main__":
    print(pack(Path(sys.argv[1])))
