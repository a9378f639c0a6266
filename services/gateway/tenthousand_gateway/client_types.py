"""The types of /web/client.js, as one file that needs no other."""

from pathlib import Path

# Not beside api/client.js, where tsc would read it in place of checking the module.
DECLARATIONS = Path(__file__).with_name("client.d.ts")

_PUBLIC = ("Command", "Guest", "Keep", "LogEvent", "Rules", "Seat", "Turn", "View")


def client_types(web: Path) -> str:
    # What is global in the game must not be so in somebody else's program.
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
