"""Databases on a Postgres that only the tests use, made as cheaply as it allows."""

import hashlib
import hmac
import secrets
from base64 import b64encode
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

import asyncpg
from pydantic import SecretStr

from tenthousand.runtime.settings import Settings
from tenthousand.store.migrate import migrate_schema


async def tune_for_tests(url):
    admin = await asyncpg.connect(url)
    # With fsync on, dropping a database costs a full sync. Only a power cut would need it.
    await admin.execute("ALTER SYSTEM SET fsync = off")
    await admin.execute("SELECT pg_reload_conf()")
    verifier = _scram_verifier(urlsplit(url).password)
    await admin.execute(f"ALTER ROLE CURRENT_USER PASSWORD '{verifier}'")
    await admin.close()


def _scram_verifier(password):
    """Use one round of hashing, since every connection would otherwise compute 4,096."""
    salt = secrets.token_bytes(16)
    salted = hashlib.pbkdf2_hmac("sha256", password.encode(), salt, 1)
    client, server = (hmac.digest(salted, key, "sha256") for key in (b"Client Key", b"Server Key"))
    parts = (b64encode(part).decode() for part in (salt, hashlib.sha256(client).digest(), server))
    return "SCRAM-SHA-256$1:{}${}:{}".format(*parts)


async def migrated_template(url):
    """The name of a database with the schema, which is quicker to copy than to make again."""
    name = f"template_{secrets.token_hex(6)}"
    await _execute(url, f"CREATE DATABASE {name}")
    await migrate_schema(Settings(database_url=SecretStr(_url_of(url, name))))
    return name


@asynccontextmanager
async def database_from(url, template="template1"):
    name = f"test_{secrets.token_hex(6)}"
    await _execute(url, f"CREATE DATABASE {name} TEMPLATE {template}")
    yield _url_of(url, name)
    await _execute(url, f"DROP DATABASE {name} WITH (FORCE)")


def _url_of(url, name):
    return urlsplit(url)._replace(path=f"/{name}").geturl()


async def _execute(url, statement):
    admin = await asyncpg.connect(url)
    try:
        await admin.execute(statement)
    finally:
        await admin.close()
