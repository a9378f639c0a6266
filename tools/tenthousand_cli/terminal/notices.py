"""The operators' notice in a terminal. Away from a table there is no socket, so it is polled."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from rich.console import Console
from rich.text import Text

from tenthousand.client import Client
from tenthousand.game.notice import NO_NOTICE, Notice
from tenthousand.refusal import Refusal
from tenthousand.runtime.fault import Fault
from tenthousand.runtime.tasks import background
from tenthousand_cli.output import printable
from tenthousand_cli.terminal.prompts import print_above

POLL_S = 10


def notice_line(notice: Notice) -> str:
    if notice.message is None:
        return ""
    return printable(f"{'Closed to new games' if notice.closed else 'Notice'}: {notice.message}")


class NoticeLog:
    """Words for each change of the notice, on a screen that cannot take back what it printed."""

    def __init__(self) -> None:
        self._last = NO_NOTICE

    def line_for(self, notice: Notice) -> str:
        before, self._last = self._last, notice
        if notice == before:
            return ""
        ended = "New games can start again." if before.closed else "The notice was removed."
        return notice_line(notice) or ended


@asynccontextmanager
async def printing_notices(console: Console, gateway: Client) -> AsyncIterator[None]:
    log = NoticeLog()

    async def look() -> None:
        with suppress(Refusal, Fault):  # an outage, or a gateway from before notices
            if line := log.line_for(await gateway.notice()):
                print_above(console, Text(line, "bold yellow"))

    async def keep_looking() -> None:
        while True:
            await asyncio.sleep(POLL_S)
            await look()

    await look()
    async with background(keep_looking()):
        yield
