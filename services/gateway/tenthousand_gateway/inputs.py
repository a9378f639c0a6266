"""Read what a request carries besides its body."""

import re
from typing import Any

from litestar import Request

from tenthousand.refusal import Refusal

HttpRequest = Request[Any, Any, Any]

_SEQ = re.compile("[0-9]{1,9}")


def bearer_token(request: HttpRequest) -> str:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not token.strip():
        raise Refusal("unauthenticated", "Send a guest's token as `Authorization: Bearer TOKEN`.")
    return token.strip()


def seq_from(text: str | None, name: str) -> int:
    if text is None:
        return 0
    if not _SEQ.fullmatch(text):
        raise Refusal("invalid", f"`{name}` must be an event's seq, or 0.")
    return int(text)
