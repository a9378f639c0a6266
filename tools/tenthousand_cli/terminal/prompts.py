"""Ask for a line of text before the game begins."""

import signal

from rich.console import Console
from rich.text import Text

from tenthousand_cli.output import printable


def ask(console: Console, question: str, default: str = "") -> str:
    prompt = Text(question, "bold").append(f" [{printable(default)}]" if default else "", "dim")
    # asyncio's own handler would hold Ctrl-C back until the line is finished.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return console.input(prompt.append(" ")).strip() or default
    except EOFError:
        raise KeyboardInterrupt from None
    finally:
        signal.signal(signal.SIGINT, handler)


def warn(console: Console, problem: object) -> None:
    console.print(Text(printable(str(problem)), "yellow"))
