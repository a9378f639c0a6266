"""Open one connection to Postgres, at whichever of the URL's hosts can serve."""

import asyncio
import os
import ssl
from contextlib import suppress
from pathlib import Path
from typing import TypeAlias

import asyncpg

from tenthousand.store.database_url import DatabaseUrl, Host

# How long a host has to answer before the next one is tried beside it.
NEXT_HOST_S = 0.5

DRIVER_FAILURES = (
    asyncpg.PostgresError,
    asyncpg.InterfaceError,
    asyncpg.InternalClientError,
    OSError,
)

# SQLSTATE classes of temporary failures: no connection, or a server that is starting or stopping.
_TEMPORARY = ("08", "57")

Connection: TypeAlias = "asyncpg.Connection[asyncpg.Record]"


class ConnectFailed(ConnectionError):
    def __init__(self, causes: list[BaseException], ignored: list[str]) -> None:
        """There is one cause for each host, in order."""
        reasons = [_describe(cause) for cause in causes]
        numbered = "; ".join(f"host {n}: {reason}" for n, reason in enumerate(reasons, 1))
        reason = numbered if reasons[1:] else reasons[0]
        super().__init__(f"{reason}. {' '.join(ignored)}" if ignored else reason)
        self.temporary = any(map(_is_temporary, causes))
        self.wrong_password = any(isinstance(each, asyncpg.InvalidPasswordError) for each in causes)


def is_read_only(connection: Connection) -> bool:
    """Postgres reports both settings unasked, so this needs no round trip."""
    reported = connection.get_settings()
    names = ("in_hot_standby", "default_transaction_read_only")
    return any(getattr(reported, name, None) == "on" for name in names)


async def connect(url: DatabaseUrl, within_s: float, statement_s: float | None) -> Connection:
    """Connect to the first host to answer that accepts writes, or failing that, to any host.

    asyncpg would try the hosts in turn under one time limit, which a silent host uses up.
    """
    _ignore_unreadable_home()
    attempts: list[asyncio.Task[Connection]] = []
    chosen = None
    try:
        while chosen is None:
            if len(attempts) < len(url.hosts):
                opening = _open(url, url.hosts[len(attempts)], within_s, statement_s)
                attempts.append(asyncio.create_task(opening))
            pending = [each for each in attempts if not each.done()]
            if pending:
                await asyncio.wait(pending, timeout=NEXT_HOST_S, return_when="FIRST_COMPLETED")
            opened = [each for each in attempts if each.done() and not each.exception()]
            wanted = [each for each in opened if is_read_only(each.result()) == url.wants_read_only]
            if not pending and not opened:
                causes = [cause for each in attempts if (cause := each.exception())]
                raise ConnectFailed(causes, url.ignored)
            chosen = next(iter(wanted if pending else wanted or opened), None)
        return chosen.result()
    finally:
        for attempt in attempts:
            if attempt is not chosen:
                attempt.cancel()
                attempt.add_done_callback(_discard)


def _discard(attempt: asyncio.Task[Connection]) -> None:
    if not attempt.cancelled() and not attempt.exception():
        attempt.result().terminate()


async def _open(
    url: DatabaseUrl, host: Host, within_s: float, statement_s: float | None
) -> Connection:
    async def opened(*, cached_statements: int) -> Connection:
        return await asyncpg.connect(
            url.dsn,
            host=host.name,
            port=host.port,
            timeout=within_s,
            command_timeout=statement_s,
            statement_cache_size=cached_statements,
        )

    within_s = url.connect_timeout_s or within_s
    try:
        async with asyncio.timeout(within_s):
            connection = await opened(cached_statements=100)
            direct = False
            try:
                direct = await _is_direct(connection)
            finally:
                if not direct:
                    connection.terminate()
            # A pooler may run each statement in another session, which lacks those prepared so far.
            # With no cache, asyncpg sends a statement's text every time.
            return connection if direct else await opened(cached_statements=0)
    except TimeoutError:
        raise TimeoutError(f"no answer in {within_s:g} s") from None


async def _is_direct(connection: Connection) -> bool:
    """A pooler makes up the process id that it gives to a client."""
    is_same = f"SELECT WHERE pg_backend_pid() = {connection.get_server_pid():d}"
    return await connection.execute(is_same) == "SELECT 1"


def _ignore_unreadable_home() -> None:
    """asyncpg looks for certificates under HOME, and fails if it may not look, as in a sandbox.

    It has no option to skip that, but it does accept a HOME that is not a folder.
    """
    with suppress(OSError, RuntimeError):  # the folder is missing, or there is no home at all
        try:
            (Path.home() / ".postgresql").lstat()
        except PermissionError:
            os.environ["HOME"] = os.devnull


def _describe(cause: BaseException) -> str:
    match cause:
        case ssl.SSLCertVerificationError():
            reason = cause.verify_message.rstrip(".")
            return f"its certificate fails the check of `sslmode` and `sslrootcert`: {reason}"
        case ConnectionError() if "rejected SSL upgrade" in str(cause):
            return "it does not offer TLS, which `sslmode` requires"
        case asyncpg.TargetServerAttributeNotMatched():
            return "it is not the kind of server that `target_session_attrs` asks for"
        case _ if isinstance(cause, DRIVER_FAILURES):
            return str(cause).partition("\n")[0] or type(cause).__name__
        case _:  # another error's text can quote the password
            return f"the driver cannot use the URL ({type(cause).__name__})"


def _is_temporary(cause: BaseException) -> bool:
    if isinstance(cause, asyncpg.PostgresError):
        return (cause.sqlstate or "").startswith(_TEMPORARY)
    return not isinstance(cause, ValueError)  # a refused certificate is a ValueError too
