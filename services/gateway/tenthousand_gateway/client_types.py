"""The types of /web/client.js, as one file that needs no other."""

import re
from pathlib import Path
from textwrap import indent

# Not beside api/client.js, where tsc would read it in place of checking the module.
DECLARATIONS = Path(__file__).with_name("client.d.ts")

_PUBLIC = ("Command", "Guest", "Keep", "LogEvent", "Rules", "Seat", "Turn", "View")
_IMPORT = re.compile(r'^import type \* as (\w+) from "(.+)\.js";$', re.MULTILINE)


def client_types(web: Path) -> str:
    def written_out(found: re.Match[str]) -> str:
        module = (web / f"{found[2]}.d.ts").read_text("utf-8")
        return f"declare namespace {found[1]} {{\n{indent(module, '  ')}}}"

    # What is global in the game must not be so in somebody else's program.
    names = (
        (web / "types.d.ts").read_text("utf-8").replace("declare global", "declare namespace game")
    )
    return "\n".join(
        [
            DECLARATIONS.read_text("utf-8"),
            *(f"export type {name} = game.{name};" for name in _PUBLIC),
            "export {}; // so that the namespaces are not exported too\n",
            _IMPORT.sub(written_out, names),
        ]
    )
