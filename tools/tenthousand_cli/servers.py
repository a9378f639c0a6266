"""Which servers a command works on."""

from pydantic import SecretStr

from tenthousand.runtime.fault import Fault
from tenthousand.runtime.settings import Settings, read_settings
from tenthousand_cli.discovery import local_stack
from tenthousand_cli.stack.folder import USERS_FILE


def operators_settings(needed: str) -> Settings:
    """The local `tenk up`'s, unless the environment names other servers.

    They are never mixed, since one service's database with another's NATS would do harm.
    """
    settings, local = read_settings(), local_stack()
    given = [url.get_secret_value() for url in (settings.database_url, settings.nats_url) if url]
    if settings.nats_users_path is None and local and set(given) <= set(local[1].values()):
        folder, theirs = local
        return Settings(
            database_url=SecretStr(theirs["TENK_DATABASE_URL"]),
            nats_url=SecretStr(theirs["TENK_NATS_URL"]),
            nats_users_path=folder / USERS_FILE,
        )
    if not given and settings.nats_users_path is None:
        raise Fault(f"No `tenk up` is running here. Start one, or set {needed}.")
    return settings
