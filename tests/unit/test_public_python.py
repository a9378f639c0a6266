"""Other people's programs use `tenthousand.client`, so it may only grow."""

import inspect
import subprocess
import sys
import types
import typing
from pathlib import Path

import msgspec

from tenthousand import client
from tenthousand.client import connection, gateway, requests

PROJECT = Path(__file__).parents[2]
SERVERS_ONLY = {
    *("alembic", "asyncpg", "faststream", "litestar", "nats", "numpy", "prometheus_client"),
    *("pydantic", "sqlalchemy", "structlog", "uvicorn", "uvloop"),
}


def spelled(hint):
    """The same on every Python, and whichever module a type is in."""
    if isinstance(hint, list):  # a callable's parameters
        return f"[{', '.join(map(spelled, hint))}]"
    origin, parts = typing.get_origin(hint), typing.get_args(hint)
    if origin in (typing.Union, types.UnionType):
        return " | ".join(map(spelled, parts))
    if origin:
        return f"{origin.__name__}[{', '.join(map(spelled, parts))}]"
    return {type(None): "None", ...: "..."}.get(hint) or getattr(hint, "__name__", repr(hint))


class Text(str):
    __repr__ = str.__str__


def signature(function):
    hints = {name: Text(spelled(hint)) for name, hint in typing.get_type_hints(function).items()}
    plain = inspect.signature(function)
    typed = [p.replace(annotation=hints.get(p.name, p.empty)) for p in plain.parameters.values()]
    return plain.replace(parameters=typed, return_annotation=hints.get("return", plain.empty))


def described(name):
    thing = getattr(client, name)
    if not inspect.isclass(thing):
        yield from (f"{name} may be {spelled(part)}" for part in typing.get_args(thing))
        return
    if issubclass(thing, msgspec.Struct):
        yield f"{name}{signature(thing)}"
    else:
        yield f"class {name}({thing.__base__.__name__})"
    for member, value in inspect.getmembers(thing):
        if member.startswith("_") and member not in ("__init__", "__aenter__", "__aexit__"):
            continue
        if isinstance(value, property):
            yield f"{name}.{member}: {signature(value.fget).return_annotation}"
        elif inspect.isfunction(value) or inspect.ismethod(value):
            awaited = "async " if inspect.iscoroutinefunction(value) else ""
            yield f"{awaited}{name}.{member}{signature(value)}"


def surface():
    return [line for name in sorted(client.__all__) for line in described(name)]


def test_the_public_names_and_signatures_are_as_released():
    """For a new name, or a new last field or parameter with a default, add to the file."""
    assert surface() == (PROJECT / "tests/data/public-python.txt").read_text().splitlines()


def test_importing_the_client_imports_no_part_of_a_server():
    code = "import sys, tenthousand.client; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True, timeout=60).split()
    assert "tenthousand.client.connection" in loaded
    ours = ("tenthousand_", "tenthousand.bus", "tenthousand.store", "tenthousand.solved")
    assert [name for name in loaded if name in SERVERS_ONLY or name.startswith(ours)] == []


def test_the_clients_names_are_still_in_the_modules_that_had_them():
    assert (requests.Client, requests.Identity) == (client.Client, client.Identity)
    for name in ("TableConnection", "Update", "Present", "Disconnected", "News"):
        assert getattr(connection, name) == getattr(client, name)
    assert issubclass(gateway.Gateway, client.Client)
