"""Read what a request carries besides its body."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from litestar import Request
from litestar.connection import ASGIConnection

from tenthousand.game.identifiers import TABLE_ID
from tenthousand.refusal import Refusal

T = TypeVar("T")
HttpRequest = Request[Any, Any, Any]

USUAL_PAGE = 20
LARGEST_PAGE = 100

_NUMBER = re.compile("[0-9]{1,9}")


class Page(NamedTuple):
    offset: int
    limit: int

    def cut(self, rows: Sequence[T]) -> tuple[Sequence[T], int | None]:
        """From up to one row more than the limit: this page, and the offset of the next."""
        return rows[: self.limit], self.offset + self.limit if len(rows) > self.limit else None


def optional_token(request: ASGIConnection[Any, Any, Any, Any]) -> str | None:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() or None if scheme.lower() == "bearer" else None


def bearer_token(request: HttpRequest) -> str:
    token = optional_token(request)
    if token is None:
        raise Refusal("unauthenticated", "Send a guest's token as `Authorization: Bearer TOKEN`.")
    return token


def table_in(scope: Mapping[str, Any] | None) -> str | None:
    """For a log line. Anything else in an id's place could be a token, pasted by mistake."""
    table: str = (scope or {}).get("path_params", {}).get("table", "")
    return table if TABLE_ID.fullmatch(table) else None


def seq_from(text: str | None, name: str) -> int:
    if text is None:
        return 0
    if not _NUMBER.fullmatch(text):
        raise Refusal("invalid", f"`{name}` must be an event's seq, or 0.")
    return int(text)


def page_from(request: HttpRequest) -> Page:
    offset = request.query_params.get("offset", "0")
    limit = request.query_params.get("limit", str(USUAL_PAGE))
    if not _NUMBER.fullmatch(offset):
        raise Refusal("invalid", "`offset` must be a whole number from 0.")
    if not _NUMBER.fullmatch(limit) or not 1 <= int(limit) <= LARGEST_PAGE:
        raise Refusal("invalid", f"`limit` must be from 1 to {LARGEST_PAGE}.")
    return Page(int(offset), int(limit))
