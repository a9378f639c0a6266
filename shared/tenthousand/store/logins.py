"""Which guest each of a site's own accounts is. An account is stored only as a hash.

A banned guest's login outlasts their erasure, as the ban does, so `logins` has no foreign key. The
account's next login makes the guest again, with the same id and no name. The ban then still holds,
and an operator can still lift it.
"""

from sqlalchemy import delete, exists, select, text

from tenthousand.store.database import Database
from tenthousand.store.guest_search import search_form
from tenthousand.store.schema import bans, logins
from tenthousand.store.tokens import token_hash
from tenthousand.store.transfers import MAX_TOKENS

# The updates change nothing. They return the existing row, even one that a racing login just made.
_ADD_TOKEN = text(f"""
WITH login AS (
    INSERT INTO logins (account_hash, guest) VALUES (:account_hash, :new_id)
    ON CONFLICT (account_hash) DO UPDATE SET guest = logins.guest
    RETURNING guest, guest = :new_id AS is_new
), found AS (
    INSERT INTO guests (id, name, search_name, created_ms)
    SELECT guest, CASE WHEN is_new THEN :name ELSE '' END, CASE WHEN is_new THEN :form ELSE '' END,
        :now_ms
    FROM login
    ON CONFLICT (id) DO UPDATE SET name = guests.name RETURNING id, name
), added AS (
    INSERT INTO guest_tokens (token_hash, guest, created_ms)
    SELECT :token_hash, id, :now_ms FROM found
), dropped AS (
    DELETE FROM guest_tokens WHERE token_hash = ANY(ARRAY(
        SELECT token_hash FROM guest_tokens WHERE guest = (SELECT id FROM found)
        ORDER BY created_ms DESC OFFSET {MAX_TOKENS - 1}
    ))
)
TABLE found
""")


async def is_known(database: Database, account_hash: bytes) -> bool:
    return bool(await database.run(select(logins).where(logins.c.account_hash == account_hash)))


async def add_token(
    database: Database, account_hash: bytes, token: str, now_ms: int, *, new_id: str, name: str
) -> tuple[str, str]:
    """Gives the id and name of the account's guest. `new_id` and `name` are used if it has none."""
    new_guest = {"new_id": new_id, "name": name, "form": search_form(name)}
    values = {"account_hash": account_hash, "token_hash": token_hash(token), "now_ms": now_ms}
    (row,) = await database.run(_ADD_TOKEN, values | new_guest)
    return row.id, row.name


async def remove_unless_banned(database: Database, guest: str) -> None:
    is_banned = exists().where(bans.c.guest == guest)
    await database.run(delete(logins).where(logins.c.guest == guest, ~is_banned))
