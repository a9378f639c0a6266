"""Who is banned."""

from sqlalchemy import BigInteger, Column, Table, Text, select

from tenthousand.store.database import Database
from tenthousand.store.schema import metadata

bans = Table(
    "bans",
    metadata,
    Column("guest", Text, primary_key=True),
    Column("at_ms", BigInteger, nullable=False),
    Column("reason", Text, nullable=False),
)


async def every_id(database: Database) -> set[str]:
    return {row.guest for row in await database.run(select(bans.c.guest))}
