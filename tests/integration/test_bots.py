import json
from itertools import pairwise

import pytest

from tenthousand.bus import subjects
from tenthousand.game.times import to_ms
from tests.support.logs import of_type
from tests.support.players import sensible_move
from tests.support.waiting import until


async def bots_turn(api, **request):
    """A solo game in which the person has just finished their first turn."""
    table = await api.game(1, preset="solo", bots=["easy"], **request)
    while (await table.move())["table"]["turn"]["seat"] == 0:
        pass
    return table


async def bot_rolls(table, at_least=1):
    async def enough():
        rolls = [event for event in of_type(await table.log(), "rolled") if event["seat"] == 1]
        return len(rolls) >= at_least and rolls

    return await until(enough)


async def impersonate_easy(stack, reply):
    """Replace the bot workers with one that answers `reply(view, number of the request)`."""
    await stack.stop("bots")
    requests = []

    async def answer(message):
        requests.append(json.loads(message.data))
        if (move := reply(requests[-1]["table"], len(requests))) is not None:
            await message.respond(move if isinstance(move, bytes) else json.dumps(move).encode())

    await stack.nats.subscribe(subjects.built_in_bot("easy"), cb=answer)
    await stack.nats.flush()
    return requests


async def test_each_bot_move_waits_for_the_pace(api):
    table = await bots_turn(api, bot_pace_ms=200, rules={"opening": 2000})
    await table.persons_turn()
    log = await table.log()
    start = next(event for event in of_type(log, "turn_started") if event["seat"] == 1)
    times = sorted({to_ms(event["at"]) for event in log[start["seq"] - 1 :]})
    assert len(times) > 1
    assert all(later - earlier >= 199 for earlier, later in pairwise(times))


async def test_with_no_worker_the_fallback_plays_and_is_logged(api, stack):
    await stack.stop("bots")
    roll = (await bot_rolls(await bots_turn(api)))[0]
    assert (roll["by"], roll["bot"], roll["bot_version"]) == ("fallback", "medium", "1")


@pytest.mark.parametrize(
    "reply",
    [
        pytest.param(lambda view, _: b"not json", id="not JSON"),
        pytest.param(lambda view, _: {"type": "start"}, id="not a move"),
        pytest.param(lambda view, _: {"type": "roll", "decision": 1}, id="another decision"),
        pytest.param(lambda view, _: {**sensible_move(view), "keep": [2]}, id="illegal"),
    ],
)
async def test_a_bad_answer_is_replaced_by_the_fallback(api, stack, reply):
    await impersonate_easy(stack, reply)
    assert (await bot_rolls(await bots_turn(api)))[0]["by"] == "fallback"


async def test_a_lost_request_is_sent_again_and_names_nobody(api, stack):
    requests = await impersonate_easy(stack, lambda v, n: sensible_move(v) if n > 1 else None)
    table = await bots_turn(api)
    assert (await bot_rolls(table))[0]["by"] == "bot"
    assert requests[0] == requests[1]
    seen = json.dumps(requests)
    assert not any(s in seen for s in ("Ana", table.guests[0].id, (await table.view())["code"]))


async def test_a_bots_turn_resumes_after_a_restart_without_anyone_asking(api, stack):
    table = await bots_turn(api, bot_pace_ms=5000)
    await stack.stop()
    stored = await stack.sql.fetchval("SELECT max(seq) FROM events")
    stack.skip(10)
    await stack.start()
    await api.view_when(table.id, lambda view: view["seq"] > stored)
    assert (await table.log())[stored]["by"] == "bot"
