"""`tenk admin bot` and `reader`: edit the users file, and reload a `tenk up`'s NATS."""

import sys
from pathlib import Path

from tenthousand.app import nats_users
from tenthousand.app.nats_users import Role
from tenthousand.bus.login import split_url
from tenthousand.runtime.fault import Fault
from tenthousand_cli.output import print_json
from tenthousand_cli.servers import operators_settings
from tenthousand_cli.stack.nats import reload_private_server


def users_path() -> Path:
    path = operators_settings("nats_users_path").nats_users_path
    assert path is not None
    return path


def _servers() -> list[str]:
    return operators_settings("nats_users_path", "nats_url").nats_servers()


def issue(role: Role, name: str, *, as_json: bool) -> None:
    path, servers = users_path(), _servers()
    password = nats_users.add_user(path, role, name)
    user, inbox = nats_users.user_name(role, name), nats_users.inbox_prefix(role, name)
    url = ",".join(
        f"{scheme}://{user}:{password}@{address}" for scheme, _, address in map(split_url, servers)
    )
    _reload_nats(path)
    if as_json:
        print_json({"url": url, "user": user, "password": password, "inbox_prefix": inbox})
        return
    print(url)
    if role == "reader":
        print(f"Its client must use the inbox prefix {inbox}", file=sys.stderr)


def revoke(role: Role, name: str) -> None:
    nats_users.revoke_user(path := users_path(), role, name)
    _reload_nats(path)


def has_user(role: Role, name: str) -> bool:
    """False too if no users file is set, as where NATS has `.creds` files."""
    try:
        path = users_path()
    except Fault:
        return False
    return name in nats_users.list_users(path, role)


def set_services_user() -> None:
    url = _servers()[0]
    nats_users.set_services_user(path := users_path(), url)
    _reload_nats(path)


def list_users(role: Role, *, as_json: bool) -> None:
    names = nats_users.list_users(users_path(), role)
    if as_json:
        print_json(names)
    else:
        print("\n".join(names) or "There are none.")


def _reload_nats(path: Path) -> None:
    if not reload_private_server(path):
        print(f"This counts once each NATS server has {path} and is reloaded.", file=sys.stderr)
