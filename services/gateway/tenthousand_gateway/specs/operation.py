"""What a route says of itself, with `opt=Operation(…).opt`.

Handlers read their own bodies and queries, to word their own refusals, and many answer with JSON
that is already encoded. So Litestar cannot see those types.
"""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, NamedTuple

from msgspec import Meta

from tenthousand.refusal import Code
from tenthousand_gateway.inputs import LARGEST_PAGE, USUAL_PAGE

JSON = "application/json"

# Whose token a route needs. Any route that names a table takes one too, in case it is sealed.
Caller = Literal["anyone", "anyone_or_guest", "guest", "auditor"]


def parameter(kind: Any, description: str, **schema: Any) -> Any:
    return Annotated[kind, Meta(description=description, extra_json_schema=schema)]


AFTER = {"after": parameter(int, "Give only the events past this `seq`.", minimum=0)}
LIMIT = {
    "limit": parameter(
        int, "The most entries to give.", minimum=1, maximum=LARGEST_PAGE, default=USUAL_PAGE
    )
}
PAGE = {"offset": parameter(int, "The `next` of the page before.", minimum=0, default=0), **LIMIT}

# What can be wrong with a move before its dice are looked at, and with its dice.
TURN_REFUSALS: tuple[Code, ...] = ("not_seated", "stale", "wrong_phase", "not_your_turn")
DICE_REFUSALS: tuple[Code, ...] = (
    *("not_on_show", "nothing_scores", "stray_dice"),
    *("below_minimum", "must_roll"),
)
COMMAND_REFUSALS: tuple[Code, ...] = (
    *TURN_REFUSALS,
    *DICE_REFUSALS,
    *("not_host", "table_full", "too_few_players"),
)


class Operation(NamedTuple):
    summary: str
    description: str = ""
    caller: Caller = "anyone"
    takes: Any = None
    body_is_optional: bool = False
    query: Mapping[str, Any] = {}
    headers: Mapping[str, Any] = {}
    gives: Any = None  # unless the handler's return type says it. For a stream, each item.
    media_type: str = JSON
    refuses: tuple[Code, ...] = ()  # beyond what follows from the path and the fields above

    @property
    def opt(self) -> dict[str, Any]:
        return {"operation": self}
