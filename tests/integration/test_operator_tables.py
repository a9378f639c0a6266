"""An operator's routes for tables, and the record of actions."""

import asyncio
import json

import asyncpg
import pytest

from tests.support.forked import tenk
from tests.support.players import QUICK, ok, refusal


@pytest.fixture
def run(stack, tmp_path):
    servers = {"TENK_DATABASE_URL": stack.database_url, "TENK_NATS_URL": stack.nats_url}
    return lambda *words: asyncio.to_thread(tenk, tmp_path, *words, **servers, SUDO_USER="pat")


async def listed(operator, **params):
    page = ok(await operator.ask("GET", "/v1/operator/tables", params=params))
    return [table["id"] for table in page["tables"]]


async def test_stuck_tables_come_first_and_a_search_finds_finished_ones_too(api, stack, operator):
    ana, bo = await api.guest("Ana 100%"), await api.guest("Böřivoj")
    stuck, closed, newest = views = [await guest.open() for guest in (ana, ana, bo)]
    ids = [view["id"] for view in views]
    ok(await operator.post(f"/v1/operator/tables/{ids[1]}/close", json={"reason": "Idle"}))
    await stack.sql.execute("DELETE FROM wake_ups WHERE table_id = $1", stuck["id"])

    first = ok(await operator.ask("GET", "/v1/operator/tables", params={"limit": 1}))
    (row,) = first["tables"]
    assert (row["id"], row["stuck"], row["guests"]) == (stuck["id"], True, [ana.id])
    assert await listed(operator, offset=first["next"]) == [newest["id"]]
    assert await listed(operator, stuck="true") == [stuck["id"]]
    assert await listed(operator, phase="closed") == [closed["id"]]
    for sought, found in (
        (closed["code"].lower(), [closed]),
        (f" {newest['id']} ", [newest]),
        (ana.id, [stuck, closed]),
        ("ANA 1", [stuck, closed]),
        ("%", [stuck, closed]),
        ("ÖŘ", [newest]),
        ("_", []),
    ):
        assert await listed(operator, q=sought) == [view["id"] for view in found], sought
    for wrong in ({"q": "a\0"}, {"q": "a" * 201}, {"phase": "over"}, {"stuck": "yes"}):
        answer = await operator.ask("GET", "/v1/operator/tables", params=wrong)
        assert refusal(answer) == (400, "invalid")


async def test_each_change_is_recorded_once_with_who_made_it_and_why(api, stack, operator, run):
    table = await api.game(rules=QUICK)
    path = f"/v1/operator/tables/{table.id}"
    for changed in (True, False):
        done = ok(await operator.post(f"{path}/pause", json={"reason": "A dispute"}))
        assert done == {"table": table.id, "phase": "paused", "changed": changed}
    for body in ({}, {"reason": ""}, {"reason": "two\nlines"}):
        assert refusal(await operator.post(f"{path}/close", json=body)) == (400, "invalid")
    shown = ok(await operator.ask("GET", path))
    assert shown["last_events"] == (await table.log())[-8:]
    assert (
        shown.keys() == json.loads((await run("admin", "show", table.id, "--json")).stdout).keys()
    )
    await run("admin", "resume", table.id, "--reason", "Settled")
    assert ok(await operator.ask("GET", f"{path}/verdict"))["verdict"] == "unfinished"
    await table.finish()
    assert ok(await operator.ask("GET", f"{path}/verdict"))["verdict"] == "sound"
    late = await operator.post(f"{path}/close", json={"reason": "Too late"})
    assert refusal(late) == (409, "wrong_phase")

    token = (await run("admin", "operator", "add", "Quinn", "--reason", "New")).stdout.strip()
    assert "Quinn" in (await run("admin", "operator", "list")).stdout
    ok(await api.http.get("/v1/operator/me", headers={"Authorization": f"Bearer {token}"}))
    await run("admin", "operator", "revoke", "Quinn")
    await run("admin", "rebuild")
    actions = ok(await operator.ask("GET", "/v1/operator/actions"))["actions"]
    assert [(a["operator"], a["action"], a["target"], a["reason"]) for a in actions] == [
        ("pat (command line)", "rebuild", "site", None),
        ("pat (command line)", "revoke_operator", "Quinn", None),
        ("pat (command line)", "add_operator", "Quinn", "New"),
        ("pat (command line)", "resume", table.id, "Settled"),
        ("Olga", "pause", table.id, "A dispute"),
        ("the tests", "add_operator", "Olga", None),
    ]
    assert json.loads((await run("admin", "actions", "--json")).stdout) == actions
    for change in ("UPDATE actions SET reason = ''", "DELETE FROM actions", "TRUNCATE actions"):
        with pytest.raises(asyncpg.RaiseError, match="insert-only"):
            await stack.sql.execute(change)


async def test_a_log_that_was_tampered_with_is_not_sound(api, stack, operator):
    table = await api.game()
    await stack.sql.execute("""
        SET LOCAL session_replication_role = replica;
        UPDATE events SET body = replace(body, '"seat":1', '"seat":2') WHERE seq = 3
    """)
    report = ok(await operator.ask("GET", f"/v1/operator/tables/{table.id}/verdict"))
    assert (report["verdict"], report["seq"]) == ("unsound", 3)
