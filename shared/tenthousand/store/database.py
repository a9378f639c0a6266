"""One statement at a time against Postgres, each its own transaction.

A process that froze inside a longer transaction would hold its locks for ever.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from typing import Any, TypeAlias

import asyncpg
from sqlalchemy import AdaptedConnection, Executable, Row, event, text
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.exc import DBAPIError, DisconnectionError, SQLAlchemyError
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine
from sqlalchemy.pool import ConnectionPoolEntry

from tenthousand.runtime.fault import Fault
from tenthousand.runtime.metrics import STORE_FAILURES
from tenthousand.runtime.settings import Settings
from tenthousand.store.schema import REVISION

TIMEOUT_S = 4
CONNECTIONS = 5
CONNECT_TIMEOUT_S = 10
READ_ONLY_LIFETIME_S = 1

FAILURES = (
    SQLAlchemyError,
    asyncpg.PostgresError,
    asyncpg.InterfaceError,
    asyncpg.InternalClientError,
    OSError,
)

# SQLSTATE classes that blame the rows: one key twice, bad data, a constraint, a limit, a trigger.
_ABOUT_THE_ROWS = ("21", "22", "23", "54", "P0")
# SQLSTATE classes of temporary failures: no connection, or a server that is starting or stopping.
_TEMPORARY = ("08", "57")
_NO_SUCH_TABLE = "42P01"
_READ_ONLY = "25006"
_WRITABILITY = text(
    "SELECT pg_is_in_recovery() AS standby,"
    " current_setting('transaction_read_only')::boolean AS read_only"
)

Connection: TypeAlias = "asyncpg.Connection[asyncpg.Record]"
Connect = Callable[[], Awaitable[Connection]]


class StoreFailed(Exception):
    """The statement failed, and may or may not have taken effect."""

    def __init__(self, error: BaseException) -> None:
        cause = error.orig if isinstance(error, DBAPIError) and error.orig else error
        # Only the first line is kept. Later ones quote the failing row, which may hold a seed.
        super().__init__(str(cause).partition("\n")[0] or type(cause).__name__)
        self.sqlstate: str = getattr(cause, "sqlstate", None) or ""

    @property
    def rows_refused(self) -> bool:
        """Whether Postgres is working, and certainly stored nothing of this statement."""
        return self.sqlstate.startswith(_ABOUT_THE_ROWS)


class WrongPassword(Exception):
    """Postgres is running, but refuses the URL's password."""


class UnreadableLog(StoreFailed):
    """A log cannot be decoded, so trying again will not help. A newer release may have made it."""


class Database:
    def __init__(self, engine: AsyncEngine) -> None:
        self._engine = engine
        # The pool lets a newcomer pass those who wait, and under load one of them would time out.
        # A semaphore serves them in order.
        self._connections = asyncio.Semaphore(CONNECTIONS)

    async def run(
        self, statement: Executable, values: Mapping[str, object] | None = None
    ) -> Sequence[Row[*tuple[Any, ...]]]:
        try:
            async with self._connection() as connection:
                result = await connection.execute(statement, values)
                return result.all() if result.returns_rows else ()
        except FAILURES as error:
            STORE_FAILURES.inc()
            raise StoreFailed(error) from None

    async def why_not_ready(self) -> str | None:
        try:
            (server,) = await self.run(_WRITABILITY)
        except StoreFailed:
            return "It cannot reach Postgres."
        if server.standby:
            return "Postgres is read-only: the server is a standby."
        if server.read_only:
            return "Postgres is read-only: default_transaction_read_only is on."
        return None

    @asynccontextmanager
    async def _connection(self) -> AsyncIterator[AsyncConnection]:
        try:
            async with asyncio.timeout(TIMEOUT_S):
                await self._connections.acquire()
        except TimeoutError:
            raise TimeoutError(f"no connection was free for {TIMEOUT_S} s") from None
        try:
            async with self._engine.connect() as connection:
                yield connection
        finally:
            self._connections.release()


def create_engine(settings: Settings, *, timeout_s: float | None, **options: Any) -> AsyncEngine:
    connect = _connector(settings, timeout_s)
    engine = create_async_engine(
        "postgresql+asyncpg://", async_creator=connect, hide_parameters=True, **options
    )
    event.listen(engine.sync_engine, "checkout", _replace_if_closed)
    event.listen(engine.sync_engine, "checkout", _replace_if_read_only)
    event.listen(engine.sync_engine, "handle_error", _replace_all_if_write_refused)
    return engine


def _replace_if_closed(connection: AdaptedConnection, *_: object) -> None:
    """asyncpg notices when an idle connection closes, so this check needs no round trip."""
    if connection.driver_connection.is_closed():
        raise DisconnectionError


def _replace_if_read_only(
    connection: AdaptedConnection, entry: ConnectionPoolEntry, *_: object
) -> None:
    """A pool that only reads gets no error from a standby, and would read old rows for ever.

    Postgres reports both settings unasked, so this check needs no round trip either.
    """
    reported = connection.driver_connection.get_settings()
    names = ("in_hot_standby", "default_transaction_read_only")
    if any(getattr(reported, name, None) == "on" for name in names):
        now_s = time.monotonic()
        if now_s > entry.info.setdefault("replace_at_s", now_s + READ_ONLY_LIFETIME_S):
            raise DisconnectionError


def _replace_all_if_write_refused(context: ExceptionContext) -> None:
    """A new connection may reach the primary, or start without the read-only setting."""
    if getattr(context.original_exception, "sqlstate", None) == _READ_ONLY:
        context.is_disconnect = True


def _connector(settings: Settings, timeout_s: float | None) -> Connect:
    dsn = settings.database_dsn()

    async def connect() -> Connection:
        # asyncpg reads the URL itself, so that libpq's forms such as `sslmode` work.
        try:
            return await asyncpg.connect(dsn, timeout=TIMEOUT_S, command_timeout=timeout_s)
        except ValueError:  # the error's text can quote the password
            raise Fault("TENK_DATABASE_URL is not a valid Postgres URL.") from None

    return connect


@asynccontextmanager
async def open_database(
    settings: Settings,
    *,
    timeout_s: float = TIMEOUT_S,
    connect_s: float = CONNECT_TIMEOUT_S,
) -> AsyncIterator[Database]:
    engine = create_engine(
        settings,
        timeout_s=timeout_s,
        isolation_level="AUTOCOMMIT",
        pool_size=CONNECTIONS,
        max_overflow=0,
        pool_timeout=TIMEOUT_S,
    )
    database = Database(engine)
    try:
        await await_postgres(engine, connect_s)
        await _check_schema(database)
        yield database
    finally:
        await engine.dispose()


async def await_postgres(engine: AsyncEngine, within_s: float = CONNECT_TIMEOUT_S) -> None:
    """A service may well start a moment before its database does."""
    give_up_s = time.monotonic() + within_s
    while True:
        try:
            async with engine.connect():
                return
        except FAILURES as error:
            failure = StoreFailed(error)
        temporary = not failure.sqlstate or failure.sqlstate.startswith(_TEMPORARY)
        if not temporary or time.monotonic() > give_up_s:
            raise Fault(f"Cannot connect to Postgres at TENK_DATABASE_URL: {failure}")
        await asyncio.sleep(0.2)


async def accepts_connections(url: str) -> bool:
    try:
        await (await asyncpg.connect(url, timeout=2)).close()
    except asyncpg.InvalidPasswordError:
        raise WrongPassword from None
    except FAILURES:
        return False
    return True


async def _check_schema(database: Database) -> None:
    try:
        rows = await database.run(text("SELECT version_num FROM alembic_version"))
    except StoreFailed as failure:
        if failure.sqlstate != _NO_SUCH_TABLE:
            raise Fault(f"Cannot use Postgres at TENK_DATABASE_URL: {failure}") from None
        rows = ()
    # A newer schema is fine: during an upgrade, old services run on until they are replaced.
    if not rows or rows[0].version_num < REVISION:
        raise Fault(
            "The database's schema is missing or out of date. Run `tenk migrate`, "
            "with any older services stopped."
        )
