"""Read a log file as text, in any encoding that JSON allows, gzipped or not."""

import codecs
import gzip
import json
import zlib
from collections.abc import Iterator
from io import BufferedReader

from tenthousand.audit.findings import Unreadable

CHUNK_BYTES = 64 * 1024


def text_of(file: BufferedReader) -> Iterator[str]:
    """Yield the text in chunks. All that is readable comes before any `Unreadable` is raised."""
    try:
        source = gzip.GzipFile(fileobj=file) if file.peek().startswith(b"\x1f\x8b") else file
        if (start := source.peek(4)).startswith(b"PK\x03\x04"):
            raise Unreadable("This is a zip archive. Unpack it first.")
        chunks = iter(lambda: source.read1(CHUNK_BYTES), b"")
        yield from codecs.iterdecode(chunks, json.detect_encoding(start))
    except UnicodeDecodeError as error:
        # The caller needs the text before the bad byte, to say which line that byte is on.
        yield error.object[: error.start].decode(error.encoding)
        raise Unreadable(f"This is not {error.encoding.upper()} text.") from None
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise Unreadable("The gzip data is damaged or cut short.") from None
    except OSError as error:
        raise Unreadable(f"{error.strerror}.") from None
