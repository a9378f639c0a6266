"""Load a bot's function from its file, and turn what it returns into a reply."""

import asyncio
import hashlib
import importlib.machinery
import importlib.util
import inspect
import itertools
import json
import sys
import traceback
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from tenthousand.runtime.fault import Fault
from tenthousand_cli.kit.local_modules import modules_in

_NUMBERS = itertools.count()


class BotFailed(Exception):
    """The function gave no move. The text says why, for its author."""


class BotFunction:
    def __init__(self, source: str, version: str | None = None) -> None:
        file, _, name = source.rpartition(":")
        if not file or not name:
            raise Fault(f"A bot is FILE:FUNCTION, such as my_bot.py:move, and {source!r} is not.")
        path = Path(file).expanduser()
        if not path.is_file():
            raise Fault(f"There is no file {path}.")
        self._modules = modules_in(path.resolve().parent)
        self._modules.activate()
        # One loop for all of an async function's moves, so that it can keep a connection.
        self._runner = asyncio.Runner()
        function = getattr(_run_file(path), name, None)
        if not callable(function):
            raise Fault(f"{file} has no function named {name!r}.")
        self._function: Callable[[Any], Any] = function
        self.version = version or hashlib.sha256(path.read_bytes()).hexdigest()[:12]

    def reply(self, view: dict[str, Any]) -> bytes:
        unless_given = {"decision": view["turn"]["decision"], "version": self.version}
        self._modules.activate()
        try:
            move = self._function(view)
            if inspect.iscoroutine(move):
                move = self._runner.run(move)
        except BaseException as error:  # this thread or process never gets Ctrl-C
            raise BotFailed(f"The function failed:\n{_authors_part(error)}") from None
        if not isinstance(move, Mapping):
            example = '{"type": "roll", "keep": [1]}'
            raise BotFailed(f"The function returned {move!r:.80}, and a move is like {example}.")
        try:
            return json.dumps({**unless_given, **move}, default=_as_json).encode()
        except (TypeError, ValueError, RecursionError) as error:
            raise BotFailed(f"The function's move is not JSON: {error}.") from None


def _as_json(value: object) -> object:
    if hasattr(value, "tolist"):  # NumPy's arrays and numbers
        return value.tolist()
    raise TypeError(f"it holds a {type(value).__name__}")


def _run_file(path: Path) -> object:
    name = f"tenk_bot_{next(_NUMBERS)}"
    loader = importlib.machinery.SourceFileLoader(name, str(path))
    spec = importlib.util.spec_from_loader(name, loader)
    assert spec is not None
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    try:
        loader.exec_module(module)
    except (Exception, SystemExit) as error:
        raise Fault(f"Cannot load {path}:\n{_authors_part(error)}") from None
    return module


def _authors_part(error: BaseException) -> str:
    """The traceback without the frames that only called the author's code."""
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [
        frame
        for frame in report.stack
        if frame.filename != __file__ and not frame.filename.startswith("<frozen importlib")
    ]
    return "".join(report.format()).rstrip()
