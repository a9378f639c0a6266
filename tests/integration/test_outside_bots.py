"""`tenk bot`, and the exchange that a bot in another language would use."""

import json
import signal

import pytest

from tests.support.bot_kit import EXAMPLE, TROUBLED, moves_of, worker
from tests.support.players import QUICK, sensible_move
from tests.support.up import one_line_error, tenk
from tests.support.waiting import until


@pytest.mark.local_programs
@pytest.mark.slow
async def test_copies_of_the_example_find_the_local_stack_and_share_a_game(up, up_api):
    arguments = (f"{EXAMPLE}:move", "--name", "careful", "--bot-version")
    with worker(up.home, *arguments, "a") as one, worker(up.home, *arguments, "b") as other:
        for each in (one, other):
            await each.says("careful is ready")
        table = await up_api.game(1, bots=["careful"] * 3, rules={"target": 6000})
        await table.finish()
    log = await table.log()
    moves = [move for seat in (1, 2, 3) for move in moves_of(log, seat)]
    assert {(move["by"], move["bot"], move["bot_version"]) for move in moves} == {
        ("bot", "careful", "a"),
        ("bot", "careful", "b"),
    }


async def test_an_author_is_told_of_a_crash_an_illegal_move_and_a_late_one(api, stack, tmp_path):
    (tmp_path / "my bot.py").write_text(TROUBLED)
    arguments = (f"{tmp_path / 'my bot.py'}:move", "--name=mine")
    with worker(tmp_path, *arguments, TENK_NATS_URL=stack.nats_url) as mine:
        await mine.says("mine is ready")
        table = await api.game(1, preset="solo", bots=["mine"] * 3, rules={"opening": 2000})
        while (await table.move())["table"]["turn"]["seat"] == 0:
            pass
        for words in (
            'my bot.py", line 10, in move',
            "KeyError: 'oops'",
            "The function returned 'roll'",
            "late. No answer came within 3 s. Medium's move was played.",
        ):
            await mine.says(words)
        assert {move["by"] for move in moves_of(await table.log(), 1)} == {"fallback"}
        mine.process.send_signal(signal.SIGINT)  # the function is still stuck
        await until(lambda: mine.process.poll() is not None)


async def test_a_bot_in_any_language_needs_only_two_subjects(api, stack):
    def first_roll_with(**fields):
        return lambda view: json.dumps({**sensible_move(view), **fields}).encode()

    bad = [
        (lambda view: b"\xff", "invalid"),
        (first_roll_with(decision=1), "stale"),
        (first_roll_with(type="bank", keep=[2, 2, 3, 3, 4, 6]), None),
        (first_roll_with(version="\x1b[2J"), "invalid"),
        (first_roll_with(version="1\n"), "invalid"),
        (first_roll_with(padding="x" * 20_000), "too_large"),
    ]
    replies, asked = [reply for reply, _ in bad], []

    async def answer(message):
        asked.append(view := json.loads(message.data)["table"])
        reply = replies.pop(0) if replies else first_roll_with(version="1.2", solved_table="mine")
        await message.respond(reply(view))

    refusals = await stack.nats.subscribe("tenk.bots.plain.refused")
    await stack.nats.subscribe("tenk.bots.plain", queue="plain", cb=answer)
    await stack.nats.flush()
    table = await api.game(1, bots=["plain"] * 5, rules={**QUICK, "target": 4000})
    await table.finish()
    for view, (_, code) in zip(asked, bad, strict=False):
        refused = json.loads((await refusals.next_msg()).data)
        assert (refused["table"], refused["decision"]) == (table.id, view["turn"]["decision"])
        illegal = ("must_roll", "not_on_show", "below_minimum", "nothing_scores")
        assert refused["code"] in ([code] if code else illegal)
        assert refused["detail"]
    assert refusals.pending_msgs == 0
    last = [event for event in await table.log() if event.get("by") == "bot"][-1]
    assert (last["bot"], last["bot_version"], "solved_table" in last) == ("plain", "1.2", False)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((f"{EXAMPLE}:move", "--name=expert"), "belongs to a built-in level"),
        ((f"{EXAMPLE}:move", "--name=My.Bot"), "lower-case letters"),
        ((f"{EXAMPLE}:move", "--name=a", "--bot-version=1 2"), "A bot's version"),
        ((f"{EXAMPLE}:play", "--name=a"), "no function named 'play'"),
        ((EXAMPLE, "--name=a"), "FILE:FUNCTION"),
        (("absent.py:move", "--name=a"), "no file absent.py"),
        ((f"{EXAMPLE}:move", "--name=a"), "No `tenk up` is running"),
    ],
)
def test_trouble_gets_one_line(tmp_path, arguments, cause):
    assert cause in one_line_error(tenk(tmp_path, "bot", *arguments))
