"""Answer with JSON that is already encoded."""

from litestar import Response


def json_response(body: bytes) -> Response[bytes]:
    return Response(body, media_type="application/json")
