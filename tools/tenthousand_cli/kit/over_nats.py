"""Get a bot's requests straight from NATS."""

from functools import partial

from nats.aio.client import Client
from nats.aio.msg import Msg

from tenthousand.bus import subjects
from tenthousand.bus.connection import connect, publish_or_drop
from tenthousand.bus.online_bots import ANNOUNCE_INTERVAL_S, announce
from tenthousand.runtime.fault import Fault
from tenthousand.runtime.settings import Settings
from tenthousand.runtime.tasks import every
from tenthousand_cli.kit.function import BotFunction
from tenthousand_cli.kit.player import Player, report_fallback


async def play_over_nats(function: BotFunction, name: str, settings: Settings) -> None:
    player = Player(function)

    async def on_request(message: Msg) -> None:
        if message.reply:
            player.ask(message.data, partial(publish_or_drop, nats, message.reply))

    async def on_refused(message: Msg) -> None:
        report_fallback(message.data)

    async def announce_if_allowed() -> None:
        if not _was_denied(nats):  # a user from release 0.1.0 may publish nothing
            await announce(nats, name)

    async with connect(settings, "bot", revocable=True) as nats:
        await nats.subscribe(subjects.bot_refused(name), cb=on_refused)
        await nats.subscribe(subjects.bot(name), queue=name, cb=on_request)
        for _ in range(2):  # the first ping can overtake the subscriptions
            await nats.flush()
        if _was_denied(nats):
            raise Fault(f"The user in TENK_NATS_URL may not play as {name}.")
        player.say_ready(name)
        await every(ANNOUNCE_INTERVAL_S, announce_if_allowed)


def _was_denied(nats: Client) -> bool:
    return "permissions violation" in str(nats.last_error).lower()
