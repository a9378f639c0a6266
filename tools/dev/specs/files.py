"""Each generated file, as it should be."""

from pathlib import Path
from unittest.mock import Mock

import msgspec

from specs.typescript import declarations
from tenthousand_gateway.app import create_app
from tenthousand_gateway.specs import asyncapi, openapi

PROJECT = Path(__file__).parents[3]


def generated() -> dict[str, str]:
    http = openapi.describe(create_app(Mock(), ()))  # no route is called, so none needs a backend
    streams = asyncapi.describe()
    schemas = streams["components"]["schemas"] | http["components"]["schemas"]
    return {
        "docs/spec/openapi.json": _text(http),
        "docs/spec/asyncapi.json": _text(streams),
        "services/gateway/tenthousand_gateway/web/types.d.ts": declarations(schemas),
    }


def _text(document: object) -> str:
    return msgspec.json.format(msgspec.json.encode(document), indent=2).decode() + "\n"
