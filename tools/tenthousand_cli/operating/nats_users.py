"""The file of NATS's users: the services' own, outside bots and stream readers.

A server takes it in with `authorization { include "users.conf" }`. It holds hashes, not passwords.
"""

import fcntl
import json
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal
from urllib.parse import unquote, urlsplit

import bcrypt

from tenthousand.bus import subjects
from tenthousand.bus.streams import DAILY_NEWS, EVENTS
from tenthousand.game.identifiers import BOT_NAME, BOT_NAME_IN_WORDS
from tenthousand.runtime.fault import Fault
from tenthousand.strategy.levels import LEVELS
from tenthousand_cli.stack.folder import write_private

Role = Literal["bot", "reader"]
User = dict[str, Any]

# Every connection pays this, and the passwords made here are too long to guess at any cost.
_BCRYPT_ROUNDS = 6
_LONGEST_PASSWORD = 72
_HEADING = "# Written by `tenk admin`. Reload each NATS server after a change.\n"
_CONSUMING = (
    *("$JS.API.STREAM.INFO.{}", "$JS.API.CONSUMER.CREATE.{}", "$JS.API.CONSUMER.CREATE.{}.>"),
    *("$JS.API.CONSUMER.DURABLE.CREATE.{}.*", "$JS.API.CONSUMER.INFO.{}.*"),
    *("$JS.API.CONSUMER.MSG.NEXT.{}.*", "$JS.API.CONSUMER.DELETE.{}.*"),
    *("$JS.ACK.{}.>", "$JS.FC.{}.>"),
)


def user_name(role: Role, name: str) -> str:
    return f"{role}-{name}"


def inbox_prefix(role: Role, name: str) -> str:
    return f"_INBOX_{user_name(role, name)}"


def set_services_user(path: Path, nats_url: str) -> None:
    """Make the file if need be. Other users stay."""
    address = urlsplit(nats_url)
    name, password = unquote(address.username or ""), unquote(address.password or "")
    if not name or not 0 < len(password.encode()) <= _LONGEST_PASSWORD:
        raise Fault(
            f"TENK_NATS_URL needs a user, and a password of 1 to {_LONGEST_PASSWORD} bytes."
        )
    with _editing(path, create=True) as users:
        scoped = [user for user in users if "permissions" in user]
        users[:] = [{"user": name, "password": _hashed(password)}, *scoped]


def add_user(path: Path, role: Role, name: str) -> str:
    """Gives the password, which is not stored."""
    if not BOT_NAME.fullmatch(name):
        raise Fault(f"A {role}'s name is {BOT_NAME_IN_WORDS}, and {name!r} is not.")
    if role == "bot" and name in LEVELS:
        raise Fault(f"The name {name} belongs to a built-in level. Choose another.")
    password, user = secrets.token_hex(24), user_name(role, name)
    with _editing(path) as users:
        if any(each["user"] == user for each in users):
            raise Fault(f"The {role} {name} has a password. Revoke it to make another.")
        allowed = _permissions(role, name)
        users.append({"user": user, "password": _hashed(password), "permissions": allowed})
    return password


def revoke_user(path: Path, role: Role, name: str) -> None:
    with _editing(path) as users:
        if name not in _names(users, role):
            raise Fault(f"There is no {role} {name!r}.")
        users[:] = [user for user in users if user["user"] != user_name(role, name)]


def every_user(path: Path, role: Role) -> list[str]:
    return _names(_read(path), role)


def _permissions(role: Role, name: str) -> dict[str, Any]:
    inbox = f"{inbox_prefix(role, name)}.>"
    if role == "bot":
        heard = [subjects.bot(name), subjects.bot_refused(name), inbox]
        # With no subject to publish on, it can only answer what it was asked.
        return {"subscribe": {"allow": heard}, "allow_responses": {"max": 1, "expires": "10s"}}
    asked = [subject.format(stream) for stream in (EVENTS, DAILY_NEWS) for subject in _CONSUMING]
    return {
        "subscribe": {"allow": [subjects.ALL_EVENTS, subjects.ALL_DAILY_NEWS, inbox]},
        "publish": {"allow": asked},
    }


def _names(users: list[User], role: Role) -> list[str]:
    scoped, start = (user["user"] for user in users if "permissions" in user), user_name(role, "")
    return [name.removeprefix(start) for name in scoped if name.startswith(start)]


def _hashed(password: str) -> str:
    return bcrypt.hashpw(password.encode(), bcrypt.gensalt(_BCRYPT_ROUNDS, prefix=b"2a")).decode()


def _read(path: Path) -> list[User]:
    try:
        users = json.loads(path.read_text().removeprefix(_HEADING).removeprefix("users = "))
        return [{"user": user["user"], **user} for user in users]
    except FileNotFoundError:
        raise Fault(f"There is no {path}. `tenk admin nats-users` makes it.") from None
    except OSError as error:
        raise Fault(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, TypeError, KeyError):
        raise Fault(f"{path} is not as `tenk admin` wrote it, so it is left alone.") from None


@contextmanager
def _editing(path: Path, *, create: bool = False) -> Iterator[list[User]]:
    try:
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            fcntl.flock(
                folder, fcntl.LOCK_EX
            )  # the file itself is replaced, so it can hold no lock
            users = [] if create and not path.exists() else _read(path)
            yield users
            text = json.dumps(users, indent=2, ensure_ascii=False)
            write_private(path, f"{_HEADING}users = {text}\n")
        finally:
            os.close(folder)
    except OSError as error:
        raise Fault(f"Cannot write {path}: {error.strerror}.") from None
