"""What a guest or a bot may ask of a table."""

import re
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from tenthousand.game.events import Listing
from tenthousand.refusal import parse
from tenthousand.rules.scoring import ALL_DICE

CommandId = Annotated[str, Meta(min_length=1, max_length=64)]
Selection = Annotated[tuple[Annotated[int, Meta(ge=1, le=6)], ...], Meta(max_length=ALL_DICE)]

LARGEST_COMMAND = 16 * 1024  # bytes of JSON
ENTROPY = re.compile("[0-9a-f]{2,64}")


class Identified(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A command's id. It is read first, since a repeated id is answered whatever the body."""

    id: CommandId | None = None


class _Command(Identified, frozen=True, tag_field="type"):
    pass


class Join(_Command, frozen=True, tag="join"):
    """Take a seat in the lobby, or take your seat back from a stand-in."""


class Leave(_Command, frozen=True, tag="leave"):
    """In the lobby, free your seat. After the start, hand it to a stand-in."""


class AddBot(_Command, frozen=True, tag="add_bot"):
    """For the host, in the lobby: seat a level, or an outside bot by its name."""

    bot: str


class RemoveSeat(_Command, frozen=True, tag="remove_seat"):
    """For the host, in the lobby: free a bot's or another person's seat.

    With `bar`, that person cannot join this table again.
    """

    seat: int
    bar: bool = False


class SetRules(_Command, frozen=True, tag="set_rules"):
    """For the host, in the lobby: apply `rules` to the preset, replacing any earlier changes."""

    rules: dict[str, Any]  # every rule that is to differ from the preset


class SetListing(_Command, frozen=True, tag="set_listing"):
    """For the host, in the lobby: list the table as `open` or to `watch`, or with `none` do not."""

    listing: Listing


class Start(_Command, frozen=True, tag="start"):
    """For the host: freeze the seats and rules, and open the briefing."""


class ClaimHost(_Command, frozen=True, tag="claim_host"):
    """In the lobby: become the host, once the host has had no connection or command for 60 s."""


class Ready(_Command, frozen=True, tag="ready"):
    """Say that you are ready, with random `entropy` for the dice. Only the first `ready` counts."""

    entropy: str | None = None

    def __post_init__(self) -> None:
        if self.entropy is not None and not ENTROPY.fullmatch(self.entropy):
            raise ValueError("`entropy` must be 2 to 64 lower-case hex digits")


class Roll(_Command, frozen=True, tag="roll"):
    """Keep these faces and roll the rest. `decision` is the view's `turn.decision`."""

    decision: int
    keep: Selection = ()


class Bank(_Command, frozen=True, tag="bank"):
    """Keep these faces and bank. `decision` is the view's `turn.decision`."""

    decision: int
    keep: Selection


class CallStandIn(_Command, frozen=True, tag="call_stand_in"):
    """Call a stand-in for the person to move. Allowed from the view's `turn.stand_in_from`."""

    seat: int


class Rematch(_Command, frozen=True, tag="rematch"):
    """Open the rematch of an ended game, unless there is one. The view's `rematch` is its id."""


Move = Roll | Bank
HostsCommand = AddBot | RemoveSeat | SetRules | SetListing | Start
Command = Join | Leave | HostsCommand | Ready | Move | CallStandIn | Rematch | ClaimHost

_id_decoder = msgspec.json.Decoder(Identified)
_command_decoder: msgspec.json.Decoder[Command] = msgspec.json.Decoder(Command)
_move_decoder: msgspec.json.Decoder[Move] = msgspec.json.Decoder(Move)


def parse_id(body: bytes) -> str | None:
    return parse(_id_decoder, body).id


def parse_command(body: bytes) -> Command:
    return parse(_command_decoder, body)


def parse_move(body: bytes) -> Move:
    return parse(_move_decoder, body, "reply")
