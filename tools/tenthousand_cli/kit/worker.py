"""`tenk bot`: answer the tables' requests with one function."""

import asyncio
import os
import re

from tenthousand.bus.bots import LABEL, LABEL_IN_WORDS, check_outside_name
from tenthousand.client.address import read_address
from tenthousand.runtime.fault import Fault
from tenthousand.runtime.logs import configure_logs
from tenthousand_cli.discovery import local_url
from tenthousand_cli.kit.function import BotFunction
from tenthousand_cli.kit.over_nats import play_over_nats
from tenthousand_cli.kit.over_socket import play_over_socket
from tenthousand_cli.servers import operators_settings


def run_bot(
    source: str, *, name: str | None, version: str | None, url: str | None, token: str | None
) -> None:
    if name is not None:
        check_outside_name(name)
    if version is not None and not re.match(LABEL, version):
        raise Fault(f"A bot's version is {LABEL_IN_WORDS}, and {version!r} is not.")
    configure_logs("error")
    if token:
        if not token.isascii():
            raise Fault("That is not a bot's token. `tenk admin bot token` prints one.")
        address = read_address(url or os.environ.get("TENK_URL") or local_url())
        asyncio.run(play_over_socket(BotFunction(source, version), address, token.strip(), name))
    elif name is not None and url is None:
        function = BotFunction(source, version)
        asyncio.run(play_over_nats(function, name, operators_settings("nats_url")))
    elif url is None:
        raise Fault("Give --token to play through a gateway, or --name to play over NATS.")
    else:
        raise Fault("--url needs the bot's token, as --token or in TENK_BOT_TOKEN.")
