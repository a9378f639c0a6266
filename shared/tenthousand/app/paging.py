"""One page of a long list."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

T = TypeVar("T")


class Page(NamedTuple):
    offset: int
    limit: int

    def cut(self, rows: Sequence[T]) -> tuple[Sequence[T], int | None]:
        """Given the rows from `offset` on, return this page and the next page's offset, if any."""
        return rows[: self.limit], self.offset + self.limit if len(rows) > self.limit else None
