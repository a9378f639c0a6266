"""Every failure is sent as an RFC 9457 problem document."""

import math
from http import HTTPStatus
from typing import Any

import msgspec
from litestar import Request, Response
from litestar.exceptions import HTTPException, ValidationException
from msgspec.structs import asdict

from tenthousand.game.commands import LARGEST_COMMAND
from tenthousand.refusal import PASSING, Code, Problem, Refusal, unavailable
from tenthousand.runtime.logs import log
from tenthousand.store.database import StoreFailed
from tenthousand_gateway.metrics import HTTP_REQUESTS, NO_ROUTE, REFUSALS

MEDIA_TYPE = "application/problem+json"
MAX_BODY_BYTES = LARGEST_COMMAND

# The refusals of a move that come before its dice are checked, and those for its dice.
TURN_REFUSALS: list[Code] = ["not_seated", "stale", "wrong_phase", "not_your_turn"]
DICE_REFUSALS: list[Code] = [
    "not_on_show",
    "nothing_scores",
    "stray_dice",
    "below_minimum",
    "must_roll",
]

# Any other code is a 409: a move or command that the table's state does not allow.
_STATUS = {
    "invalid": 400,
    "unauthenticated": 401,
    "not_seated": 403,
    "not_host": 403,
    "barred": 403,
    "banned": 403,
    "sealed": 403,
    "hints_off": 403,
    "not_found": 404,
    "too_large": 413,
    "rate_limited": 429,
    "unavailable": 503,
    "maintenance": 503,
}


class ProblemDocument(msgspec.Struct, frozen=True, omit_defaults=True):
    """An RFC 9457 problem. `code` is stable, and `detail` is for a player to read.

    `missing` comes with `below_minimum`, and `retry_after_ms` with `rate_limited`.
    """

    type: str
    title: str
    status: int
    code: str
    detail: str
    missing: int | None = None
    retry_after_ms: int | None = None

    @classmethod
    def of(cls, problem: Problem, status: int) -> "ProblemDocument":
        return cls("about:blank", HTTPStatus(status).phrase, status, **asdict(problem))


def status_of(code: str) -> int:
    return _STATUS.get(code, 409)


def too_large(max_bytes: int | None = MAX_BODY_BYTES) -> Problem:
    return Problem("too_large", f"A request may be at most {max_bytes:,} bytes.")


def problem_of(error: Exception) -> Problem:
    match error:
        case Refusal():
            return error.problem
        case HTTPException(status_code=404):
            return Problem("not_found", "There is nothing at this address.")
        case ValidationException():  # Litestar validates only that a required body is there
            return Problem("invalid", "The request needs a JSON body.")
        case HTTPException() if error.status_code < 500:
            return Problem("invalid", f"{error.detail}.")
        case HTTPException(detail="client disconnected prematurely"):
            return Problem("invalid", "The request was cut short.")
        case StoreFailed():
            log.warning("store_failed", error=str(error))
        case _:
            log.error("request_failed", exc_info=error)
    return unavailable().problem


def problem_response(request: Request[Any, Any, Any], error: Exception) -> Response[bytes]:
    if isinstance(error, HTTPException) and error.status_code == 413:
        problem = too_large(request.route_handler.resolve_request_max_body_size())
    else:
        problem = problem_of(error)
    status = status_of(problem.code)
    headers = _headers(problem)
    if isinstance(error, HTTPException) and error.status_code == 405:
        status, headers = 405, error.headers or {}
    REFUSALS.labels(problem.code).inc()
    return Response(
        _document(problem, status), status_code=status, media_type=MEDIA_TYPE, headers=headers
    )


def raw_response(problem: Problem, status: int | None = None) -> bytes:
    """A whole HTTP response, for a request that never reaches the routes."""
    status = status or status_of(problem.code)
    body = _document(problem, status)
    headers = {"Content-Type": MEDIA_TYPE, "Content-Length": len(body), "Connection": "close"}
    fields = "".join(
        f"{name}: {value}\r\n" for name, value in (headers | _headers(problem)).items()
    )
    REFUSALS.labels(problem.code).inc()
    HTTP_REQUESTS.labels(NO_ROUTE, status).inc()
    return f"HTTP/1.1 {status} {HTTPStatus(status).phrase}\r\n{fields}\r\n".encode() + body


def _headers(problem: Problem) -> dict[str, str]:
    if problem.code in PASSING:
        return {"Retry-After": str(math.ceil((problem.retry_after_ms or 1) / 1000))}
    return {"WWW-Authenticate": "Bearer"} if problem.code == "unauthenticated" else {}


def _document(problem: Problem, status: int) -> bytes:
    return msgspec.json.encode(ProblemDocument.of(problem, status))
