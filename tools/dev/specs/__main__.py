"""Write each generated file that is out of date. With --check, fail at the first one instead."""

import sys
from collections.abc import Iterator
from pathlib import Path

import msgspec

from specs.typescript import api_declarations, client_declarations
from tenthousand.runtime.fault import Fault
from tenthousand_gateway.app import describe_routes
from tenthousand_gateway.specs import asyncapi
from tenthousand_gateway.specs.schemas import Json
from tenthousand_gateway.web_files import CLIENT_DECLARATIONS, WEB
from workbench.npm import PROJECT, get_packages


def _generated() -> Iterator[tuple[Path, str]]:
    """Lazy, because the last file is made from the one before it, as that is on disk."""
    schemas: Json = {}
    for name, document in (("asyncapi", asyncapi.describe()), ("openapi", describe_routes())):
        schemas |= document["components"]["schemas"]
        text = msgspec.json.format(msgspec.json.encode(document), indent=2).decode()
        yield PROJECT / f"docs/spec/{name}.json", text + "\n"
    yield WEB / "types.d.ts", api_declarations(schemas)
    yield CLIENT_DECLARATIONS, client_declarations()


try:
    get_packages()
    for path, text in _generated():
        if path.exists() and path.read_text("utf-8") == text:
            continue
        if "--check" in sys.argv:
            raise Fault(f"{path.relative_to(PROJECT)} is out of date. Run `make specs`.")
        path.write_text(text, "utf-8")
        print(f"Wrote {path.relative_to(PROJECT)}.")
except Fault as fault:
    sys.exit(str(fault))
