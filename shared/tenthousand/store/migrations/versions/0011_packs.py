"""Packs of finished games, and the triggers by which storing a pack removes its events.

`store/packs.py` explains them.
"""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"

# A cast to JSON could fail, and an index that uses this function would then refuse the commit.
_EVENT_TIME = """
CREATE FUNCTION event_time(body text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT substring(body FROM '"at":"([^"]+)"')
$$
"""

# On an INSERT, every field of OLD is null.
_REMOVE_PACKED_EVENTS = r"""
CREATE FUNCTION remove_packed_events() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    packed_before integer := coalesce(OLD.last_seq, 0);
    matches boolean;
BEGIN
    IF TG_OP = 'UPDATE' AND (
        (NEW.table_id, NEW.format, NEW.first_event) <> (OLD.table_id, OLD.format, OLD.first_event)
        OR NEW.last_seq <= OLD.last_seq
        OR substring(NEW.body FOR length(OLD.body)) <> OLD.body
    ) THEN
        RAISE EXCEPTION 'a pack can only be extended';
    END IF;
    WITH removed AS (
        DELETE FROM events
        WHERE table_id = NEW.table_id AND seq > packed_before AND seq <= NEW.last_seq
        RETURNING *
    )
    SELECT count(*) = NEW.last_seq - packed_before
        AND bool_and(removed.position <= relayed.position)
        AND NEW.digest = sha256(
            coalesce(OLD.digest, '') || convert_to(string_agg(body, E'\n' ORDER BY seq), 'UTF8')
        )
    INTO matches FROM removed JOIN relay_cursors AS relayed USING (partition);
    IF matches IS NOT TRUE THEN
        RAISE EXCEPTION 'the pack of table % does not match its relayed events', NEW.table_id;
    END IF;
    RETURN NULL;
END
$$
"""

_REQUIRE_WHOLE_DELETION = """
CREATE FUNCTION require_whole_deletion() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM seeds WHERE table_id = OLD.table_id)
        OR EXISTS (SELECT FROM games WHERE table_id = OLD.table_id)
        OR EXISTS (SELECT FROM events WHERE table_id = OLD.table_id)
        OR EXISTS (SELECT FROM receipts WHERE table_id = OLD.table_id)
    THEN
        RAISE EXCEPTION 'the pack of table % can only be deleted with its whole game', OLD.table_id;
    END IF;
    RETURN NULL;
END
$$
"""

# An owner may still have a finished table in memory when the table is deleted. A foreign key would
# refuse its next write too, but would cost every move a lock.
_REQUIRE_TABLE = """
CREATE FUNCTION require_table() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM FROM seeds WHERE table_id = NEW.table_id FOR KEY SHARE;
    IF NOT FOUND THEN
        RAISE EXCEPTION 'table % has been deleted', NEW.table_id;
    END IF;
    RETURN NULL;
END
$$
"""

_TRIGGERS = (
    # A statement inside a trigger gets past this. Only `remove_packed_events` has such a statement.
    "insert_only BEFORE UPDATE OR DELETE OR TRUNCATE ON events WHEN (pg_trigger_depth() = 0) "
    "EXECUTE FUNCTION refuse_change()",
    "remove_packed_events AFTER INSERT OR UPDATE ON packs FOR EACH ROW "
    "EXECUTE FUNCTION remove_packed_events()",
    "require_whole_deletion AFTER DELETE ON packs FOR EACH ROW "
    "EXECUTE FUNCTION require_whole_deletion()",
    "insert_only BEFORE TRUNCATE ON packs EXECUTE FUNCTION refuse_change()",
    # A finished table can take only a rematch, or a command that changes nothing.
    "require_table AFTER INSERT ON events FOR EACH ROW WHEN (NEW.type = 'rematched') "
    "EXECUTE FUNCTION require_table()",
    "require_table AFTER INSERT ON receipts FOR EACH ROW WHEN (NEW.last_seq < NEW.first_seq) "
    "EXECUTE FUNCTION require_table()",
)


def upgrade() -> None:
    op.create_table(
        "packs",
        sa.Column("table_id", sa.Text(collation="C"), primary_key=True),
        sa.Column("format", sa.SmallInteger, nullable=False),
        sa.Column("last_seq", sa.Integer, nullable=False),
        sa.Column("digest", sa.LargeBinary, nullable=False),
        sa.Column("body", sa.LargeBinary, nullable=False),
        sa.Column("first_event", sa.Text, nullable=False),
        sa.Column("last_at", sa.Text, nullable=False),
        sa.Index("packs_by_time", "last_at", "table_id"),
    )
    op.execute("ALTER TABLE packs ALTER body SET STORAGE EXTERNAL")  # it is compressed already
    for function in (_EVENT_TIME, _REMOVE_PACKED_EVENTS, _REQUIRE_WHOLE_DELETION, _REQUIRE_TABLE):
        op.execute(function)
    op.create_index(
        "events_endings",
        "events",
        [sa.text("event_time(body)"), "table_id"],
        postgresql_where=sa.text("type IN ('game_ended', 'table_closed', 'rematched')"),
    )
    op.execute("DROP TRIGGER insert_only ON events")
    for trigger in _TRIGGERS:
        op.execute(f"CREATE TRIGGER {trigger}")
