"""What sockets and streams use."""

from dataclasses import dataclass

from tenthousand.app.access import Access
from tenthousand.app.forbidden_words import ForbiddenWords
from tenthousand.app.tables import Tables
from tenthousand.bus.messages import Update
from tenthousand.bus.owners import Owners
from tenthousand.bus.reports import Load
from tenthousand_gateway.limits.concurrency_limit import ConcurrencyLimit
from tenthousand_gateway.limits.queues import Queues
from tenthousand_gateway.limits.rate_limits import RateLimits
from tenthousand_gateway.live.ban_list import BanList
from tenthousand_gateway.live.bot_sockets import BotSockets
from tenthousand_gateway.live.command_times import CommandTimes
from tenthousand_gateway.live.fan_out import FanOut
from tenthousand_gateway.live.guest_news import GuestNews
from tenthousand_gateway.live.notices import Notices
from tenthousand_gateway.live.presence import Presence
from tenthousand_gateway.live.reconnections import Reconnections


@dataclass(frozen=True, slots=True)
class Live:
    owners: Owners
    access: Access
    fan_out: FanOut
    presence: Presence
    rate_limits: RateLimits
    queues: Queues
    followers: ConcurrencyLimit
    follows: ConcurrencyLimit
    guest_news: GuestNews
    reconnections: Reconnections
    bans: BanList
    notices: Notices
    command_times: CommandTimes
    tables: Tables
    forbidden_words: ForbiddenWords
    bot_sockets: BotSockets

    def on_update(self, update: Update) -> None:
        self.fan_out.deliver(update)
        self.guest_news.notice_seats(update)

    def take_load(self) -> Load:
        return Load(players=self.presence.count_guests(), waits=self.command_times.take_waits())
