"""Listed tables in a real terminal."""

import pytest

from tests.support.forked import tenk
from tests.support.players import ok
from tests.support.terminal import Terminal
from tests.support.up import one_line_error

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(("listing", "words"), [("open", "join"), ("watch", "watch the game")])
async def test_a_lobby_says_that_it_is_listed(api, stack, tmp_path, listing, words):
    options = ("--name=Ana", "--friends", "--listing", listing)
    with Terminal(tmp_path, "play", *options, TENK_URL=stack.url) as terminal:
        code = (await terminal.shows(rf"code (\w{{6}})[\s\S]*Listed: anyone can {words}"))[1]
    assert ok(await api.http.get(f"/v1/codes/{code}"))["listing"] == listing


async def test_watch_with_no_table_offers_the_listed_games(api, stack, tmp_path):
    await api.game()
    with Terminal(tmp_path, "watch", TENK_URL=stack.url) as terminal:
        await terminal.shows("No listed game is being played")
        assert await terminal.exit_status() == 1
    assert "needs a terminal" in one_line_error(tenk(tmp_path, "watch", TENK_URL=stack.url))

    older = await api.game(listing="watch", rules={"target": 3000})
    await api.game(3, listing="open")
    with Terminal(tmp_path, "watch", TENK_URL=stack.url) as terminal:
        games = r"1  classic to 10,000: Ana, Bo, Cy\s+2  classic to 3,000: Ana, Bo\s+Which"
        await terminal.answer(games, "3\n")
        await terminal.answer("Type one of the numbers", "2\n")
        await terminal.shows(f"Table {(await older.view())['code']}[\\s\\S]*The game begins")
