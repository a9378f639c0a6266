"""`tenk daily` reaches the whole ranking, and times are the player's own."""

import asyncio
import json

import pytest

from tests.support.players import ok
from tests.support.rankings import TODAY, YESTERDAY, finish_todays_game, start_on_the_second_day
from tests.support.terminal import Terminal
from tests.support.up import one_line_error, tenk

pytestmark = pytest.mark.slow

EIGHT_HOURS_BEHIND = "PST8"


@pytest.fixture
async def stack(idle_stack):
    return await start_on_the_second_day(idle_stack, winners=24, public_url="https://dice.example")


@pytest.fixture
def run(stack, tmp_path):
    def run(*arguments, **variables):
        variables |= {"TENK_URL": stack.url, "TZ": EIGHT_HOURS_BEHIND}
        return asyncio.to_thread(tenk, tmp_path, *arguments, **variables)

    return run


async def test_every_page_and_day_can_be_reached_and_the_line_to_share_has_a_link(api, run):
    ana = await api.guest()
    await finish_todays_game(ana)
    first = (await run("daily", TENK_TOKEN=ana.token)).stdout
    assert f"Page 1 of 2. Next: tenk daily {TODAY} --page 2 --url http" in first
    assert "Ana (you)" in first
    assert "revealed at 18:00 on 1 March, your time." in first
    assert first.endswith(" hints\nhttps://dice.example/today\n")
    ranking = json.loads((await run("daily", "yesterday", "--page=2", "--json")).stdout)["ranking"]
    ranks = [entry["rank"] for entry in ranking["entries"]]
    assert (ranking["day"], ranks) == (YESTERDAY, [21, 22, 23, 24])
    assert "There is no page 3. The last is 2." in (await run("daily", "--page=3")).stdout
    assert "counts from 1" in one_line_error(await run("daily", "--page=0"))


async def test_a_sealed_game_and_a_sealed_day_give_the_local_time_and_a_way_to_play(
    api, stack, run, tmp_path
):
    table = ok(await (await api.guest()).post("/v1/daily/table"))["id"]
    refused = (await api.http.get(f"/v1/tables/{table}")).json()
    assert refused["detail"].endswith("until 02:00 on 2 March, UTC.")
    words = "until 18:00 on 1 March, your time. To play today's game: tenk play --today"
    assert words in one_line_error(await run("review", f"{stack.url}/table/{table}"))
    arguments = ("play", "--name=Bo", f"--practice={TODAY}")
    with Terminal(tmp_path, *arguments, TENK_URL=stack.url, TZ=EIGHT_HOURS_BEHIND) as terminal:
        await terminal.shows("dice are secret until 18:00 on 1 March, your time")
