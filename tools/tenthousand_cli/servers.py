"""Choose the Postgres and NATS that an operator's command connects to."""

from tenthousand.runtime.fault import Fault
from tenthousand.runtime.settings import Settings, private_settings, read_settings
from tenthousand_cli.discovery import local_stack
from tenthousand_cli.stack.folder import USERS_FILE


def operators_settings(*needed: str) -> Settings:
    """The environment's settings if it sets all of `needed`, and otherwise the local stack's.

    The two are never mixed: one deployment's database with another's NATS would do harm.
    """
    settings, local = read_settings(), local_stack()
    given = {name: value for name in needed if (value := getattr(settings, name)) is not None}
    if len(given) == len(needed):
        return settings
    missing = " and ".join(f"TENK_{name.upper()}" for name in needed if name not in given)
    if local is None:
        raise Fault(f"No `tenk up` is running here. Start one, or set {missing}.")
    folder, variables = local
    theirs = private_settings(
        variables["TENK_DATABASE_URL"],
        variables["TENK_NATS_URL"],
        nats_users_path=folder / USERS_FILE,
    )
    if others := [name for name, value in given.items() if value != getattr(theirs, name)]:
        raise Fault(f"TENK_{others[0].upper()} is not the local `tenk up`'s, so set {missing} too.")
    return theirs
