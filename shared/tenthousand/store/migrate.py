"""Bring a database up to the current schema."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import Connection, func, select

from tenthousand.runtime.fault import Fault
from tenthousand.runtime.settings import Settings
from tenthousand.store.database import FAILURES, StoreFailed, await_postgres, create_engine

MIGRATIONS = Path(__file__).with_name("migrations")
_MIGRATION_LOCK = 10_000


async def migrate_schema(settings: Settings, revision: str = "head") -> None:
    """It runs in one transaction, under a lock, so several copies can run at once."""
    engine = create_engine(settings, timeout_s=None)
    try:
        await await_postgres(engine)
        async with engine.begin() as connection:
            await connection.execute(select(func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
            await connection.run_sync(_upgrade, revision)
    except FAILURES as error:
        raise Fault(f"Cannot migrate Postgres at TENK_DATABASE_URL: {StoreFailed(error)}") from None
    except CommandError as error:
        raise Fault(f"The database may be from a newer release: {error}") from None
    finally:
        await engine.dispose()


def _upgrade(connection: Connection, revision: str) -> None:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, revision)
