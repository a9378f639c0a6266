"""`tenk play --find` in a real terminal."""

import pytest

from tests.support.players import ok
from tests.support.terminal import Terminal
from tests.support.waiting import until

pytestmark = pytest.mark.slow


async def test_find_a_game_counts_down_to_bots_and_ctrl_c_gives_the_ticket_back(
    api, stack, tmp_path
):
    with Terminal(tmp_path, "play", "--name=Ana", "--find", TENK_URL=stack.url) as terminal:
        await terminal.answer(r"Bots will join you in \d+ s", "\x03")
        await terminal.exit_status()
    assert await stack.sql.fetchval("SELECT count(*) FROM tickets") == 0
    with Terminal(tmp_path, "play", TENK_URL=stack.url) as terminal:
        await terminal.answer(r"4  Find a game[\s\S]*Which", "4\n")
        await terminal.shows("Bots will join you")
        others = [await api.guest(name) for name in ("Bo", "Cy", "Di")]

        async def all_seated():
            return all([ok(await guest.post("/v1/matchmaking"))["table"] for guest in others])

        await until(all_seated)
        await terminal.answer(r"Di .*not connected[\s\S]*Enter ready", "ll")
        code = (await terminal.shows(r"A bot has your seat. To go back: tenk play (\w{6})"))[1]
    with Terminal(tmp_path, "play", TENK_URL=stack.url) as terminal:
        await terminal.answer(rf"Go back to your game {code}: starting[\s\S]*Which", "\n")
        await terminal.shows("Enter ready")
        assert not any(
            seat["stand_in"] for seat in ok(await api.http.get(f"/v1/codes/{code}"))["seats"]
        )
