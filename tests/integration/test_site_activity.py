"""An operator's view of the site's health and load."""

import asyncio
import json

from tenthousand.app.activity_history import STEP_S
from tests.support.forked import tenk
from tests.support.players import ok
from tests.support.ports import free_port
from tests.support.waiting import until


async def status_when(operator, condition):
    async def satisfying():
        status = ok(await operator.ask("GET", "/v1/operator/status"))
        return condition(status) and status

    return await until(satisfying)


async def test_status_is_that_of_the_command_and_names_a_lost_nats(
    stack, operator, nats_link, tmp_path, monkeypatch
):
    await stack.restart("gateway", nats_url=nats_link.url)
    servers = {"TENK_DATABASE_URL": stack.database_url, "TENK_NATS_URL": stack.nats_url}

    async def both_are_healthy_and_agree():
        status, printed = await asyncio.gather(
            status_when(operator, lambda status: status["summary"] == "Healthy"),
            asyncio.to_thread(tenk, tmp_path, "status", "--json", **servers),
        )
        return status == json.loads(printed.stdout)

    await until(both_are_healthy_and_agree)

    nats_link.cut()
    status = await status_when(operator, lambda status: "Cannot connect to NATS" in str(status))
    assert (status["healthy"], status["summary"]) == (False, "Not healthy: NATS")
    assert status["figures"]["table_workers"] == 1
    nats_link.restore()


async def test_activity_covers_every_gateway_and_worker(api, stack, operator):
    port = free_port()
    await stack.start("gateway 2", "tables 2", port=port)
    table = await api.game()
    ana, bo = table.guests

    async def site_when(condition):
        async def satisfying():
            site = ok(await operator.ask("GET", "/v1/operator/activity"))
            return condition(site["history"][-1], site) and site

        return await until(satisfying)

    def shares(site, field):
        return sorted(each[field] for each in site["processes"] if each[field] is not None)

    async with (
        api.socket(table.id, token=ana.token),
        api.socket(table.id, token=ana.token),
        api.socket(table.id),
        api.socket(table.id, token=bo.token, port=port),
    ):
        await table.move()
        site = await site_when(
            lambda last, site: (
                (last["players"], last["live_tables"]) == (2, 1)
                and shares(site, "partitions") == [32, 32]
                and any(step["moves_per_second"] for step in site["history"])
                and len(site["processes"]) == 6
            )
        )
    assert site["step_seconds"] == STEP_S
    assert shares(site, "players") == [1, 1]
    assert {each["service"] for each in site["processes"]} == {
        "gateway",
        "tables",
        "bots",
        "scheduler",
    }
    assert any(0 < (step["wait_p50_ms"] or 0) <= step["wait_p99_ms"] for step in site["history"])
    await site_when(lambda last, _: last["players"] == 0)
