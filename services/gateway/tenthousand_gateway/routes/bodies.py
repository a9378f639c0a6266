"""Decode a request's JSON body, and respond with JSON that is already encoded."""

from functools import cache
from typing import Any, TypeVar

import msgspec
from litestar import Request, Response
from litestar.params import JSONBody, SkipValidation

from tenthousand.refusal import parse

T = TypeVar("T")

# The type of a handler's `data`. Litestar need not validate it, because `StrictRequest` has.
Body = JSONBody[SkipValidation[T]]

_decoder = cache(msgspec.json.Decoder)


class StrictRequest(Request[Any, Any, Any]):
    """Litestar's own decoding would accept "5" for 5, and its refusals do not name the cause."""

    async def json(self) -> Any:
        expected = self.route_handler.parsed_fn_signature.parameters["data"].annotation
        return parse(_decoder(expected), await self.body())


def json_response(encoded: bytes) -> Response[Any]:
    """The handler's return type, such as `Response[View]`, says what the bytes hold."""
    return Response(encoded, media_type="application/json")
