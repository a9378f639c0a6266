"""TypeScript declarations from the documents' schemas.

The generators on npm need Node.js, and the test that compares this file does not.
"""

import json
import textwrap
from collections.abc import Mapping

from tenthousand_gateway.specs.schemas import Json

_HEADING = "// The API's types. `make specs` writes this file from the server's own: do not edit.\n"
_SIMPLE = {"integer": "number", "number": "number", "string": "string", "boolean": "boolean"}

# The names that the game's modules use with no import. The DOM already has an Event and a History.
_GLOBALS = {
    **{name: name for name in ("Command", "Day", "Decision", "Frame", "ListedTable", "Presets")},
    **{name: name for name in ("Ranking", "RatedMove", "Review", "Rules", "View")},
    "DailyHistory": "History",
    "Dice": 'TurnView["dice"]',
    "Guest": "NewGuest",
    "Hint": "Advice",
    "Keep": "KeepView",
    "LogEvent": "Event",
    "Mode": 'View["mode"]',
    "NamedSeat": "ListedSeat",
    "Seat": "SeatView",
    "Ticket": "Search",
    "Turn": "TurnView",
}


def declarations(schemas: Mapping[str, Json]) -> str:
    declared = "\n\n".join(_declaration(name, schemas[name]) for name in sorted(schemas))
    named = "\n".join(f"type {name} = schemas.{_GLOBALS[name]};" for name in sorted(_GLOBALS))
    blocks = [_block("declare global", named), _block("export declare namespace schemas", declared)]
    return "\n".join([_HEADING, *blocks])


def _block(opening: str, body: str) -> str:
    return f"{opening} {{\n{textwrap.indent(body, '  ')}\n}}\n"


def _declaration(name: str, schema: Json) -> str:
    if "oneOf" in schema:
        members = "".join(f"\n  | {_type(member)}" for member in schema["oneOf"])
        return f"type {name} ={members};"
    return f"{_comment(schema.get('description'))}interface {name} {_fields(schema, '')}"


def _comment(text: str | None) -> str:
    if text is None:
        return ""
    if "\n" not in text:
        return f"/** {text} */\n"
    return "/**\n" + "".join(f" * {line}".rstrip() + "\n" for line in text.splitlines()) + " */\n"


def _fields(schema: Json, indent: str) -> str:
    required, inner = schema.get("required", ()), indent + "  "
    lines = [
        f"{inner}{name}{'' if name in required else '?'}: {_type(field, inner)};\n"
        for name, field in schema["properties"].items()
    ]
    return f"{{\n{''.join(lines)}{indent}}}"


def _type(schema: Json, indent: str = "") -> str:
    match schema:
        case {"$ref": str(target)}:
            return target.rpartition("/")[2]
        case {"const": value}:
            return json.dumps(value)
        case {"enum": values}:
            return " | ".join(map(json.dumps, values))
        case {"anyOf": options}:
            return " | ".join(_type(option, indent) for option in options)
        case {"type": "array", "items": items}:
            item = _type(items, indent)
            return f"({item})[]" if " | " in item else f"{item}[]"
        case {"type": "object", "properties": _}:
            return _fields(schema, indent)
        case {"type": "object", "additionalProperties": values}:
            return f"Record<string, {_type(values, indent)}>"
        case {"type": "null"}:
            return "null"
        case {"type": str(kind)} if kind in _SIMPLE:
            return _SIMPLE[kind]
    raise ValueError(f"No TypeScript is known for the schema {schema}.")
