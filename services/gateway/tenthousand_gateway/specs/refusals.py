"""The refusals of an HTTP operation, as OpenAPI responses."""

from collections.abc import Mapping
from typing import Any, get_args

from msgspec import to_builtins

from tenthousand.refusal import PASSING, Code
from tenthousand_gateway.problems import MEDIA_TYPE, ProblemDocument, status_of
from tenthousand_gateway.routes.security import GUEST, OPERATOR
from tenthousand_gateway.specs.examples import examples
from tenthousand_gateway.specs.schemas import Json, ref


def refusal_responses(method: str, operation: Json, opt: Mapping[str, Any]) -> dict[str, Json]:
    """One response for each status, under a name such as `403.not_seated.sealed`.

    Most codes follow from the operation's shape. A handler lists the others as `refuses`.
    """
    in_path = {each["name"] for each in operation["parameters"] if each["in"] == "path"}
    has_query = any(each["in"] == "query" for each in operation["parameters"])
    has_body = method in ("post", "put", "patch")
    implied = {
        "invalid": has_body or has_query or "day" in in_path,
        "unauthenticated": operation["security"],
        "sealed": "table" in in_path and operation["security"] != OPERATOR,
        "banned": method != "get" and operation["security"] == GUEST,
        "not_found": in_path,
        "too_large": has_body,
        **dict.fromkeys(PASSING, True),  # any connection may be over a limit
    }
    by_status: dict[int, list[str]] = {408: ["invalid"]} if has_body else {}
    for code in get_args(Code):
        if implied.get(code) or code in opt.get("refuses", ()):
            by_status.setdefault(status_of(code), []).append(code)
    return {
        ".".join([str(status), *codes]): _response(status, codes)
        for status, codes in sorted(by_status.items())
    }


def _response(status: int, codes: list[str]) -> Json:
    narrowed = {"status": {"const": status}, "code": {"enum": codes}}
    # A validator applies what stands beside a `$ref`, and a generator ignores it. So a generated
    # client has one type for all refusals, which still reads the codes of a later release.
    content: Json = {"schema": ref("ProblemDocument") | {"allOf": [{"properties": narrowed}]}}
    response: Json = {"description": ", ".join(f"`{code}`" for code in codes)}
    if status == 408:
        response["description"] += ": the request arrived too slowly"
    else:
        content["examples"] = {
            code: {"value": to_builtins(ProblemDocument.of(examples().problems[code], status))}
            for code in codes
        }
    if codes[0] in PASSING:
        about, required = "Seconds to wait.", all(code in PASSING for code in codes)
        response["headers"] = _header("Retry-After", about, {"type": "integer"}, required=required)
    if codes[0] == "unauthenticated":
        response["headers"] = _header("WWW-Authenticate", "The scheme.", {"const": "Bearer"})
    return response | {"content": {MEDIA_TYPE: content}}


def _header(name: str, description: str, schema: Json, *, required: bool = True) -> Json:
    return {name: {"description": description, "required": required, "schema": schema}}
