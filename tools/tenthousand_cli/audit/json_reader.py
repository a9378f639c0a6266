"""Stream JSON objects from text, whether one a line, pretty-printed or in arrays."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NoReturn

from tenthousand.audit.findings import Unreadable, shown
from tenthousand.audit.records import Record

MAX_EVENT_CHARS = 64 * 1024
MAX_BLANK_CHARS = 1024 * 1024
MAX_DEPTH = 32

_TOO_DEEP = f"An event may be nested at most {MAX_DEPTH} deep."
_TOO_LONG = f"An event may have at most {MAX_EVENT_CHARS:,} characters."
# Files that were joined together have byte-order marks in the middle.
_BLANK = re.compile("[ \t\r\n\ufeff]*")
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]|\\.)*"|[][{}]')


def _object(pairs: list[tuple[str, Any]]) -> Record:
    record = dict(pairs)
    if len(record) < len(pairs):
        ((twice, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise Unreadable(f"The key {shown(twice.encode(errors='replace').decode())} comes twice.")
    return record


def _number(text: str) -> int:
    """Accept 100.0 as 100. RFC 8785 writes both alike, so the event's hash is unchanged."""
    number = float(text)
    if not (number.is_integer() and abs(number) <= 2**53):
        raise Unreadable(f"A log holds only whole numbers, and {text[:40]} is not one.")
    return int(number)


_decode = json.JSONDecoder(
    object_pairs_hook=_object, parse_float=_number, parse_constant=_number
).raw_decode


class RecordReader:
    def __init__(self, chunks: Iterator[str]) -> None:
        self._chunks = chunks
        self._text = ""
        self._position = 0
        self._lines_dropped = 0
        self._start = 0  # where the current record begins, for `line`
        self._decoding_error: Unreadable | None = None

    @property
    def line(self) -> int:
        return self._lines_dropped + self._text.count("\n", 0, self._start) + 1

    def __iter__(self) -> Iterator[Record]:
        while opening := self._peek():
            if opening != "[":
                yield self._record()
                continue
            self._position += 1
            mark = self._peek()
            while mark != "]":
                yield self._record()
                if (mark := self._peek()) == ",":
                    self._position += 1
                    self._peek()
                elif mark != "]":
                    raise Unreadable("The array needs `,` or `]` here. Was the file cut short?")
            self._position += 1

    def _peek(self) -> str:
        """Skip blanks and return the next character, or "" at the end of the text."""
        skipped = 0
        while skipped <= MAX_BLANK_CHARS:
            self._start = _BLANK.match(self._text, self._position).end()  # type: ignore[union-attr]
            skipped, self._position = skipped + self._start - self._position, self._start
            if self._position < len(self._text):
                return self._text[self._position]
            if not self._read_more():
                self._raise_decoding_error()
                return ""
        raise Unreadable(f"There are over {MAX_BLANK_CHARS:,} blank characters in a row.")

    def _record(self) -> Record:
        if not self._text.startswith("{", self._position):
            found = self._text[self._position : self._position + 20].partition("\n")[0]
            raise Unreadable(f"An event begins with `{{`, and here is {found or 'the end'!r}.")
        while len(self._text) - self._position < MAX_EVENT_CHARS and self._read_more():
            pass
        start = self._position
        try:
            record, self._position = _decode(self._text, start)
        except json.JSONDecodeError as error:
            self._raise_syntax_error(error)
        except RecursionError:
            raise Unreadable(_TOO_DEEP) from None
        except ValueError:
            raise Unreadable("A number has too many digits.") from None
        self._check(self._text[start : self._position], record)
        return record  # type: ignore[no-any-return]

    def _raise_syntax_error(self, error: json.JSONDecodeError) -> NoReturn:
        ran_out = error.msg.startswith("Unterminated") or self._text.find("}", error.pos) < 0
        if ran_out and len(self._text) - self._position >= MAX_EVENT_CHARS:
            raise Unreadable(_TOO_LONG) from None
        if ran_out:
            self._raise_decoding_error()
        self._start = error.pos
        cause = "The file ends inside an event" if ran_out else f"This is not JSON: {error.msg}"
        raise Unreadable(f"{cause.removesuffix(' at')}.") from None

    def _check(self, text: str, record: Record) -> None:
        if len(text) > MAX_EVENT_CHARS:
            raise Unreadable(_TOO_LONG)
        if text.count("[") + text.count("{") > MAX_DEPTH:
            depth = 0
            for token in _STRING_OR_BRACKET.findall(text):
                depth += (token in "[{") - (token in "]}")
                if depth > MAX_DEPTH:
                    raise Unreadable(_TOO_DEEP)
        if "\\u" in text:
            try:
                json.dumps(record, ensure_ascii=False).encode()
            except UnicodeEncodeError:
                raise Unreadable("A string holds half of a character.") from None

    def _read_more(self) -> bool:
        """A decoding error is held back until the text before it has been parsed."""
        try:
            chunk = next(self._chunks, None)
        except Unreadable as error:
            self._decoding_error, chunk = error, None
        if chunk is not None:
            self._lines_dropped += self._text.count("\n", 0, self._position)
            self._text, self._position, self._start = self._text[self._position :] + chunk, 0, 0
        return chunk is not None

    def _raise_decoding_error(self) -> None:
        if self._decoding_error is not None:
            self._start = len(self._text)
            raise self._decoding_error
