"""The codes that give another device a token for a guest."""

from sqlalchemy import text

from tenthousand.store.database import Database
from tenthousand.store.tokens import token_hash

# Past either limit, the guest's oldest one stops working.
MAX_OPEN_TRANSFERS = 5
MAX_TOKENS = 50

_ADD = text(f"""
WITH dropped AS (
    DELETE FROM transfers WHERE code_hash IN (
        SELECT code_hash FROM transfers WHERE expires_ms <= :now_ms OR code_hash = ANY(ARRAY(
            SELECT code_hash FROM transfers WHERE guest = :guest
            ORDER BY expires_ms DESC OFFSET {MAX_OPEN_TRANSFERS - 1}
        ))
        FOR UPDATE SKIP LOCKED
    )
)
INSERT INTO transfers (code_hash, guest, expires_ms)
SELECT :code_hash, id, :expires_ms FROM guests WHERE id = :guest FOR KEY SHARE
""")
_REDEEM = text(f"""
WITH used AS (
    DELETE FROM transfers WHERE code_hash = :code_hash AND expires_ms > :now_ms RETURNING guest
), added AS (
    INSERT INTO guest_tokens (token_hash, guest, created_ms)
    SELECT :token_hash, guest, :now_ms FROM used
), dropped AS (
    DELETE FROM guest_tokens WHERE token_hash = ANY(ARRAY(
        SELECT token_hash FROM guest_tokens WHERE guest = (TABLE used)
        ORDER BY created_ms DESC OFFSET {MAX_TOKENS - 1}
    ))
)
SELECT id, name FROM guests WHERE id = (TABLE used)
""")


async def add(database: Database, guest: str, code: str, now_ms: int, expires_ms: int) -> None:
    """This also deletes every guest's expired codes, so no job has to."""
    values = {"guest": guest, "now_ms": now_ms, "expires_ms": expires_ms}
    await database.run(_ADD, values | {"code_hash": token_hash(code)})


async def redeem(database: Database, code: str, token: str, now_ms: int) -> tuple[str, str] | None:
    """Use the code up and store the token, both or neither. Gives the guest's id and name."""
    values = {"code_hash": token_hash(code), "token_hash": token_hash(token), "now_ms": now_ms}
    rows = await database.run(_REDEEM, values)
    return (rows[0].id, rows[0].name) if rows else None


async def remove_all(database: Database, guest: str) -> None:
    await database.run(text("DELETE FROM transfers WHERE guest = :guest"), {"guest": guest})
