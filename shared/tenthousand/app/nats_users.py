"""The file of NATS's users: the services' own, outside bots and stream readers.

A server loads it with `authorization { include "users.conf" }`. It holds hashes, not passwords.
"""

import fcntl
import json
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from typing import Any, Literal
from urllib.parse import unquote

import bcrypt

from tenthousand.bus import subjects
from tenthousand.bus.login import split_url
from tenthousand.bus.streams import DAILY_NEWS, EVENTS
from tenthousand.game.identifiers import BOT_NAME, BOT_NAME_IN_WORDS
from tenthousand.runtime.fault import Fault
from tenthousand.runtime.files import write_private
from tenthousand.strategy.levels import LEVELS

Role = Literal["bot", "reader"]
User = dict[str, Any]

# The cost is low because NATS pays it for every connection, and the passwords are long and random.
_BCRYPT_ROUNDS = 6
_MAX_PASSWORD_BYTES = 72
_HEADING = "# Written by `tenk admin`. Reload each NATS server after a change.\n"
_CONSUMER_SUBJECTS = (
    *("$JS.API.STREAM.INFO.{}", "$JS.API.CONSUMER.CREATE.{}", "$JS.API.CONSUMER.CREATE.{}.>"),
    *("$JS.API.CONSUMER.DURABLE.CREATE.{}.*", "$JS.API.CONSUMER.INFO.{}.*"),
    *("$JS.API.CONSUMER.MSG.NEXT.{}.*", "$JS.API.CONSUMER.DELETE.{}.*"),
    *("$JS.ACK.{}.>", "$JS.FC.{}.>"),
)
# With `js_ack_fc_v2`, NATS puts a domain and an account before the stream's name. These patterns
# are too long to match the older form, in which the two wildcards could name the sealed stream.
_V2_SUBJECTS = {"$JS.ACK.{}.>": "$JS.ACK.*.*.{}.*.*.*.*.*.>", "$JS.FC.{}.>": "$JS.FC.*.*.{}.*.>"}
_READABLE_STREAMS = (EVENTS, DAILY_NEWS)


def user_name(role: Role, name: str) -> str:
    return f"{role}-{name}"


def inbox_prefix(role: Role, name: str) -> str:
    return f"_INBOX_{user_name(role, name)}"


def set_services_user(path: Path, nats_url: str) -> None:
    """Create the file if it is missing. Bots and readers are kept."""
    _, login, _ = split_url(nats_url)
    name, _, password = map(unquote, login.partition(":"))
    if not name or not 0 < len(password.encode()) <= _MAX_PASSWORD_BYTES:
        raise Fault(
            f"TENK_NATS_URL needs a user, and a password of 1 to {_MAX_PASSWORD_BYTES} bytes."
        )
    with _editing(path, create=True) as users:
        scoped = [user for user in users if "permissions" in user]
        users[:] = [{"user": name, "password": _hashed(password)}, *scoped]


def add_user(path: Path, role: Role, name: str) -> str:
    """Returns the password, which is not stored."""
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


def list_users(path: Path, role: Role) -> list[str]:
    return _names(_read(path), role)


def _permissions(role: Role, name: str) -> dict[str, Any]:
    inbox = f"{inbox_prefix(role, name)}.>"
    if role == "bot":
        subscribed = [subjects.bot(name), subjects.bot_refused(name), inbox]
        # `_allow_announcements` adds the one subject on which a bot may publish.
        return {"subscribe": {"allow": subscribed}, "allow_responses": {"max": 1, "expires": "10s"}}
    asked = [each.format(stream) for stream in _READABLE_STREAMS for each in _CONSUMER_SUBJECTS]
    return {
        "subscribe": {"allow": [subjects.ALL_EVENTS, subjects.ALL_DAILY_NEWS, inbox]},
        "publish": {"allow": asked},
    }


def _allow_v2_subjects(user: User) -> None:
    """This runs at every edit, so that it also covers readers that an older release added."""
    match user:
        case {"permissions": {"publish": {"allow": list(allowed)}}}:
            for stream, (old, new) in product(_READABLE_STREAMS, _V2_SUBJECTS.items()):
                if old.format(stream) in allowed and new.format(stream) not in allowed:
                    allowed.append(new.format(stream))


def _allow_announcements(user: User) -> None:
    """This runs at every edit, so that it also covers bots that an older release added."""
    start = user_name("bot", "")
    if "permissions" in user and user["user"].startswith(start):
        online = subjects.bot_online(user["user"].removeprefix(start))
        user["permissions"].setdefault("publish", {"allow": [online]})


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
            # The lock is on the folder, because each edit replaces the file.
            fcntl.flock(folder, fcntl.LOCK_EX)
            users = [] if create and not path.exists() else _read(path)
            yield users
            for user in users:
                _allow_v2_subjects(user)
                _allow_announcements(user)
            text = json.dumps(users, indent=2, ensure_ascii=False)
            write_private(path, f"{_HEADING}users = {text}\n")
        finally:
            os.close(folder)
    except OSError as error:
        raise Fault(f"Cannot write {path}: {error.strerror}.") from None
