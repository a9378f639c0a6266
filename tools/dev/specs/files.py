"""Each generated file, as it should be."""

from pathlib import Path

import msgspec

from specs.typescript import declarations
from tenthousand_gateway.app import describe_routes
from tenthousand_gateway.specs import asyncapi

PROJECT = Path(__file__).parents[3]


def generated() -> dict[str, str]:
    http = describe_routes()
    streams = asyncapi.describe()
    schemas = streams["components"]["schemas"] | http["components"]["schemas"]
    return {
        "docs/spec/openapi.json": _text(http),
        "docs/spec/asyncapi.json": _text(streams),
        "services/gateway/tenthousand_gateway/web/types.d.ts": declarations(schemas),
    }


def _text(document: object) -> str:
    return msgspec.json.format(msgspec.json.encode(document), indent=2).decode() + "\n"
