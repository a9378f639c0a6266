"""Ask for a line of text before the game begins."""

import asyncio
import signal
import sys

from rich.console import Console
from rich.text import Text

from tenthousand_cli.output import printable


def ask(console: Console, question: str, default: str = "") -> str:
    _prompt(console, question, default)
    return _read_answer(console, default)


async def ask_without_blocking(console: Console, question: str, default: str = "") -> str:
    """Other tasks run until Enter is pressed. Standard input must be a terminal."""
    _prompt(console, question, default)
    loop, entered = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(sys.stdin, entered.set)
    try:
        await entered.wait()
    finally:
        loop.remove_reader(sys.stdin)
    return _read_answer(console, default)


def warn(console: Console, problem: object) -> None:
    console.print(Text(printable(str(problem)), "yellow"))


def print_above(console: Console, text: Text) -> None:
    """Insert text above the cursor's line, which keeps its prompt and what was typed there."""
    plain = Console(width=console.width)  # `console` would also draw its spinner
    with plain.capture() as captured:
        plain.print(text)
    lines = captured.get().count("\n")
    # Scroll to make room, save the column, insert blank lines, fill them, and go back.
    room = "\x1bD" * lines + f"\x1b[{lines}A\x1b7\x1b[{lines}L\r"
    console.file.write(f"{room}{captured.get()}\x1b8\x1b[{lines}B")
    console.file.flush()


def _prompt(console: Console, question: str, default: str) -> None:
    prompt = Text(question, "bold").append(f" [{printable(default)}]" if default else "", "dim")
    console.print(prompt.append(" "), end="")


def _read_answer(console: Console, default: str) -> str:
    # asyncio's own handler would hold Ctrl-C back until the line is finished.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return console.input().strip() or default
    except EOFError:
        raise KeyboardInterrupt from None
    finally:
        signal.signal(signal.SIGINT, handler)
