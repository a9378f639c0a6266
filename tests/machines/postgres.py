"""A Postgres that the three machines can reach."""

import secrets
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

import asyncpg

from tenthousand.store.database import accepts_connections
from tenthousand_cli.stack.folder import claim_folder
from tenthousand_cli.stack.ports import LOOPBACK
from tenthousand_cli.stack.postgres import database_url, postgres_server
from tenthousand_cli.stack.programs import find_programs
from tests.machines.network import BRIDGE
from tests.support.waiting import until


@asynccontextmanager
async def running_postgres(path):
    """Gives the URL of its superuser."""
    with claim_folder(path) as folder, postgres_server(folder, find_programs().postgres) as server:
        with (path / "postgres/data/pg_hba.conf").open("a") as rules:
            rules.write(f"host all all {BRIDGE}/24 scram-sha-256\n")
        server.command = [*server.command, "-h", f"{LOOPBACK},{BRIDGE}", "-N", "300"]
        server.start()
        try:
            await until(lambda: accepts_connections(database_url(folder)))
            yield database_url(folder)
        finally:
            server.stop()


async def make_database(admin_url, connections):
    """Gives the URL of an empty database, for an owner who is not a superuser."""
    password = secrets.token_hex(16)
    await fetch(admin_url, f"CREATE USER dice PASSWORD '{password}' CONNECTION LIMIT {connections}")
    await fetch(admin_url, "CREATE DATABASE dice OWNER dice")
    return f"postgresql://dice:{password}@{BRIDGE}:{urlsplit(admin_url).port}/dice"


async def fetch(url, query, *values):
    connection = await asyncpg.connect(url)
    try:
        return await connection.fetch(query, *values)
    finally:
        await connection.close()
