"""Forbidden words, and the queue of reported names."""

from litestar import delete, get, post, put
from msgspec import Struct

from tenthousand.app.forbidden_words import ForbiddenWords, NameCheck, Words
from tenthousand.app.name_reports import NameReports, ReportQueue
from tenthousand.app.paging import Page
from tenthousand_gateway.routes.bodies import Body
from tenthousand_gateway.routes.dependencies import Given
from tenthousand_gateway.routes.operator.guests import GuestId
from tenthousand_gateway.routes.parameters import Reason

MAX_LIST_BODY_BYTES = 131_072  # the longest list fits, even with JSON's \u escapes


class WordsRequest(Struct):
    """At most 3,000 `words` of 40 characters each, and 40,000 bytes in all.

    Blank ones, repeats and those that start with # are dropped.
    """

    words: list[str]
    reason: str | None = None


class NameCheckRequest(Struct):
    """With `words`, the name is tried against them, and not against the stored list."""

    name: str
    words: list[str] | None = None


@get("/words", summary="Get the forbidden words")
async def read_words(forbidden_words: Given[ForbiddenWords]) -> Words:
    return await forbidden_words.read()


@put("/words", summary="Replace the forbidden words", request_max_body_size=MAX_LIST_BODY_BYTES)
async def replace_words(
    data: Body[WordsRequest], operator: Given[str], forbidden_words: Given[ForbiddenWords]
) -> Words:
    """A new name that holds one is refused as `invalid`. Names that guests already have stay."""
    return await forbidden_words.replace(operator, data.words, data.reason)


@post(
    "/words/check",
    status_code=200,
    summary="Try a name against the forbidden words",
    request_max_body_size=MAX_LIST_BODY_BYTES,
)
async def try_name(
    data: Body[NameCheckRequest], forbidden_words: Given[ForbiddenWords]
) -> NameCheck:
    return await forbidden_words.try_name(data.name, data.words)


@get("/reports", summary="List the guests whose names were reported")
async def report_queue(page: Given[Page], name_reports: Given[NameReports]) -> ReportQueue:
    """A guest leaves the list when they are banned or erased, or their name is erased."""
    return await name_reports.queue(page)


@delete("/reports/{id:str}", summary="Dismiss the reports of a guest")
async def dismiss_reports(
    guest_id: GuestId, operator: Given[str], name_reports: Given[NameReports], reason: Reason = None
) -> None:
    """The same reporters cannot report the same names of this guest again."""
    await name_reports.dismiss(operator, guest_id, reason)


handlers = [read_words, replace_words, try_name, report_queue, dismiss_reports]
