"""The types of /web/client.js, as one self-contained file."""

from pathlib import Path

# This file is not beside api/client.js, because tsc would then read it and not check the module.
DECLARATIONS = Path(__file__).with_name("client.d.ts")

_PUBLIC = ("Command", "Guest", "Keep", "LogEvent", "Rules", "Seat", "Turn", "View")


def client_types(web: Path) -> str:
    # The game's global types must not become global in the program that imports this.
    names = (
        (web / "types.d.ts").read_text("utf-8").replace("declare global", "declare namespace game")
    )
    return "\n".join(
        [
            DECLARATIONS.read_text("utf-8"),
            *(f"export type {name} = game.{name};" for name in _PUBLIC),
            "export {}; // so that `game` is not exported too\n",
            names,
        ]
    )
