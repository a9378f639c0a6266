"""`tenk play`: keys and news come in, commands and screens go out."""

import asyncio
import shlex
import sys
from contextlib import aclosing

from rich.console import Console
from rich.live import Live
from rich.text import Text

from tenthousand.client.connection import News, TableConnection
from tenthousand.client.gateway import Gateway
from tenthousand.runtime.fault import Fault
from tenthousand.runtime.tasks import background, every
from tenthousand_cli.discovery import local_url
from tenthousand_cli.terminal import keyboard
from tenthousand_cli.terminal.drawing import draw_scores
from tenthousand_cli.terminal.screen import draw_screen
from tenthousand_cli.terminal.seat import PlayerSeat
from tenthousand_cli.terminal.seating import Wishes, take_seat
from tenthousand_cli.terminal.words import printable

TICK_S = 0.25
LAST_LINES = 4


async def play_game(url: str | None, wishes: Wishes) -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise Fault("`tenk play` needs a terminal. Programs can use the HTTP API or `tenk watch`.")
    console = Console(highlight=False)
    if console.is_dumb_terminal:
        raise Fault("`tenk play` needs a terminal that can move its cursor, and TERM says not.")
    async with Gateway(url or local_url()) as gateway:
        table, guest = await take_seat(console, gateway, wishes)
        elsewhere = "" if gateway.url == local_url() else f" --url {gateway.url}"
        seat = PlayerSeat(table, guest.id, f"tenk play {table.code}{elsewhere}")
        try:
            await _play(console, seat, TableConnection(gateway, table.id))
        finally:
            _part(console, seat, gateway.url)


async def _play(console: Console, seat: PlayerSeat, connection: TableConnection) -> None:
    inbox: asyncio.Queue[str | News | None] = asyncio.Queue()

    async def listen() -> None:
        async with aclosing(connection.news()) as stream:
            async for news in stream:
                inbox.put_nowait(news)

    with (
        keyboard.listening(inbox.put_nowait),
        Live(console=console, screen=True, auto_refresh=False) as live,
    ):
        async with background(listen(), every(TICK_S, lambda: inbox.put(None))):
            while (item := await inbox.get()) != keyboard.QUIT:
                if isinstance(item, str):
                    # A key pressed again before the answer must not act on dice not yet seen.
                    if not connection.waiting and (command := seat.press(item)):
                        await connection.send(command)
                elif item is not None:
                    seat.hear(item)
                    if seat.table.phase in ("ended", "closed"):
                        break
                if inbox.empty():
                    live.update(draw_screen(seat, *console.size), refresh=True)


def _part(console: Console, seat: PlayerSeat, url: str) -> None:
    """What stays in the terminal once the game's screen has gone."""
    table = seat.table
    console.print()
    if table.phase in ("ended", "closed"):
        console.print(
            *list(seat.story)[-LAST_LINES:], "", draw_scores(table, seat.number), sep="\n"
        )
        log = printable(f"{url}/v1/tables/{table.id}/events")
        console.print(
            Text(f"\nEvery move, and the seed of the dice:\n{log}", "dim"), soft_wrap=True
        )
    elif seat.number is not None:
        name = shlex.quote(table.seat(seat.number).name or "")
        back = f"Your seat is kept. To go back: {seat.join_command} --name={name}"
        console.print(Text(printable(back)), soft_wrap=True)
