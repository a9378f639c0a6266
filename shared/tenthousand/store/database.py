"""One statement at a time against Postgres, each its own transaction.

A process that froze inside a longer transaction would hold its locks for ever.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any

from sqlalchemy import AdaptedConnection, Executable, Row, event, text
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.exc import DBAPIError, DisconnectionError, SQLAlchemyError
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine
from sqlalchemy.pool import ConnectionPoolEntry

from tenthousand.runtime.fault import Fault
from tenthousand.runtime.metrics import STORE_FAILURES
from tenthousand.runtime.settings import Settings
from tenthousand.store.connecting import DRIVER_FAILURES, ConnectFailed, connect, is_read_only
from tenthousand.store.database_url import read_url
from tenthousand.store.schema import REVISION

TIMEOUT_S = 4
CONNECTIONS = 5
CONNECTIONS_FOR_READS = 3  # the most that reads use at once, which leaves the others to play
CONNECT_TIMEOUT_S = 10
MIN_LIFETIME_S = 1  # or a read-only database would get a new connection for each refused write

FAILURES = (SQLAlchemyError, *DRIVER_FAILURES)

# SQLSTATE classes that blame the rows: one key twice, bad data, a constraint, a limit, a trigger.
_ABOUT_THE_ROWS = ("21", "22", "23", "54", "P0")
_NO_SUCH_TABLE = "42P01"
_READ_ONLY = "25006"
_WRITABILITY = text(
    "SELECT pg_is_in_recovery() AS standby,"
    " current_setting('transaction_read_only')::boolean AS read_only"
)


_is_read = ContextVar("is_read", default=False)


@contextmanager
def as_read() -> Iterator[None]:
    """Inside this block, statements queue with other reads before they wait for a connection."""
    token = _is_read.set(True)
    try:
        yield
    finally:
        _is_read.reset(token)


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
        self._for_reads = asyncio.Semaphore(CONNECTIONS_FOR_READS)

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
        async with AsyncExitStack() as held:
            try:
                async with asyncio.timeout(TIMEOUT_S):
                    if _is_read.get():
                        await held.enter_async_context(self._for_reads)
                    await held.enter_async_context(self._connections)
            except TimeoutError:
                raise TimeoutError(f"no connection was free for {TIMEOUT_S} s") from None
            yield await held.enter_async_context(self._engine.connect())


def create_engine(settings: Settings, *, timeout_s: float | None, **options: Any) -> AsyncEngine:
    creator = partial(connect, read_url(settings.database_dsn()), TIMEOUT_S, timeout_s)
    engine = create_async_engine(
        "postgresql+asyncpg://", async_creator=creator, hide_parameters=True, **options
    )
    event.listen(engine.sync_engine, "handle_error", _RECYCLER.note_error)
    event.listen(engine.sync_engine, "checkout", _RECYCLER.check)
    return engine


class _Recycler:
    """Replaces pooled connections when they may no longer lead to the primary."""

    def __init__(self) -> None:
        self._failed_s = float("-inf")

    def note_error(self, context: ExceptionContext) -> None:
        """If a server refuses a write or is silent, it will be so on the other connections too."""
        error = context.original_exception
        if isinstance(error, TimeoutError) or getattr(error, "sqlstate", None) == _READ_ONLY:
            self._failed_s = time.monotonic()

    def check(self, adapted: AdaptedConnection, entry: ConnectionPoolEntry, *_: object) -> None:
        """Runs before every statement, and needs no round trip."""
        connection, now_s = adapted.driver_connection, time.monotonic()
        opened_s = entry.info.setdefault("opened_s", now_s)
        if connection.is_closed() or (
            now_s > opened_s + MIN_LIFETIME_S
            # A pool that only reads gets no error from a standby, and would read old rows for ever.
            and (opened_s < self._failed_s or is_read_only(connection))
        ):
            connection.terminate()  # the pool's own way of closing would wait for a silent server
            raise DisconnectionError


# All pools share it, or one that was idle would meet the silent server after the others had left.
_RECYCLER = _Recycler()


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
            lasting = isinstance(error, ConnectFailed) and not error.temporary
            if lasting or time.monotonic() > give_up_s:
                cause = StoreFailed(error)
                raise Fault(f"Cannot connect to Postgres at TENK_DATABASE_URL: {cause}") from None
        await asyncio.sleep(0.2)


async def accepts_connections(url: str) -> bool:
    try:
        (await connect(read_url(url), 2, None)).terminate()
    except ConnectFailed as failure:
        if failure.wrong_password:
            raise WrongPassword from None
        return False
    return True


async def _check_schema(database: Database) -> None:
    try:
        rows = await database.run(text("SELECT version_num FROM alembic_version"))
    except StoreFailed as failure:
        if failure.sqlstate != _NO_SUCH_TABLE:
            raise Fault(f"Cannot use Postgres at TENK_DATABASE_URL: {failure}") from None
        rows = ()
    if not rows or rows[0].version_num < REVISION:
        raise Fault(
            "The database's schema is missing or out of date. Run `tenk migrate`, "
            "with any older services stopped."
        )
    if rows[0].version_num > REVISION:
        raise Fault(
            f"The database has schema {rows[0].version_num}, and this release knows only "
            f"{REVISION}. Install the release that migrated it, or restore an earlier backup."
        )
