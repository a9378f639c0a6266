import asyncio
import hashlib
import json
import time

import asyncpg
import pytest
from websockets.exceptions import ConnectionClosed

from tenthousand.game.times import to_ms
from tests.support.games import SEED
from tests.support.logs import assert_finished_and_fair, of_type
from tests.support.players import Table, ok, refusal, sensible_move
from tests.support.stack import OPERATOR_TOKEN
from tests.support.waiting import until

HOUR, DAY = 3600, 86_400
FIRST, SECOND, THIRD = "2031-03-01", "2031-03-02", "2031-03-03"


def jump_to(stack, moment):
    stack.skip((to_ms(f"{moment}Z") - stack.clock()) / 1000)


@pytest.fixture
async def news(idle_stack):
    heard = []

    async def hear(message):
        heard.append((message.subject.rpartition(".")[2], json.loads(message.data)))

    await idle_stack.nats.subscribe("tenk.daily.>", cb=hear)
    await idle_stack.nats.flush()
    return heard


@pytest.fixture
async def stack(idle_stack, news):
    """The first day's seed is given, so that its games are the same in every run."""
    await idle_stack.sql.execute("INSERT INTO days VALUES ($1, $2, 0)", FIRST, SEED)
    jump_to(idle_stack, f"{FIRST}T12:00:00")
    await idle_stack.start()
    return idle_stack


async def begin(guest, path="/v1/daily/table"):
    table = ok(await guest.post(path, json={"bot_pace_ms": 0}))["id"]
    await guest.do(table, type="ready", entropy="c0ffee")
    return Table(guest.api, table, [guest], sealed=True)


def sparing_move(view):
    """Keep the fewest dice, and bank from 300."""
    move = sensible_move(view)
    if view["turn"]["dice"]:
        keep = view["turn"]["keeps"][0]
        banks = keep["can_bank"] and view["turn"]["at_stake"] + keep["points"] >= 300
        move |= {"type": "bank" if banks else "roll", "keep": keep["dice"]}
    return move


def never_banking(view):
    return {**sensible_move(view), "type": "roll"}


def throws(log):
    return {(e["seat"], e["turn"], e["roll"]): e["dice"] for e in of_type(log, "rolled")}


def play_of(log):
    """The game without what is particular to one table."""
    played = of_type(log, "rolled", "kept", "banked", "farkled")
    return [{k: v for k, v in e.items() if k not in ("table", "at", "hash")} for e in played]


def after_turn(number):
    return lambda view: view["winners"] or view["seq"] > 40 * number


async def test_twenty_requests_at_once_give_one_table_which_resumes(api, stack):
    ana = await api.guest()
    views = list(map(ok, await asyncio.gather(*(ana.post("/v1/daily/table") for _ in range(20)))))
    (table,) = {view["id"] for view in views}
    view, today = views[0], ok(await api.http.get("/v1/daily"))
    assert (view["mode"], view["preset"], view["phase"]) == ("daily", "solo", "briefing")
    assert (view["day"], view["commitment"], view["code"]) == (FIRST, today["commitment"], None)
    assert [seat["bot"] for seat in view["seats"]] == [None, "medium", "medium", "medium"]
    assert await stack.sql.fetchval("SELECT count(*) FROM games") == 1
    turn = (await ana.do(table, type="ready"))["table"]["turn"]
    await stack.restart("tables")
    assert ok(await ana.post("/v1/daily/table"))["turn"] == turn


async def test_two_guests_who_keep_differently_get_the_same_dice(api):
    one, other = [await begin(await api.guest()) for _ in range(2)]
    await asyncio.gather(one.finish(), other.finish(sparing_move))
    logs = [await one.log(), await other.log()]
    mine, theirs = map(throws, logs)
    shared = mine.keys() & theirs.keys()
    assert {seat for seat, _, _ in shared} == {0, 1, 2, 3}
    assert any(len(mine[place]) != len(theirs[place]) for place in shared)
    for place in shared:
        both = min(len(mine[place]), len(theirs[place]))
        assert mine[place][:both] == theirs[place][:both]
    assert [log[-1]["seed"] for log in logs] == [None, None]


async def test_the_same_moves_give_the_same_game_through_a_restart_of_everything(api, stack):
    early = await begin(await api.guest("At UTC+13"))
    await early.play_until(after_turn(2))
    before = ok(await api.http.get("/v1/daily"))["commitment"]
    await stack.stop()
    await stack.start()
    late = await begin(await api.guest("At UTC-8"))
    await late.play_until(after_turn(1))
    await stack.restart("bots")
    assert ok(await late.guests[0].post("/v1/daily/table"))["commitment"] == before
    for table in (early, late):
        await table.play_until(after_turn(4))
    assert play_of(await early.log()) == play_of(await late.log())


async def test_a_game_begun_before_midnight_has_that_days_dice_and_ranking(api, stack):
    jump_to(stack, f"{FIRST}T23:55:00")
    table = await begin(ana := await api.guest())
    await table.move()
    jump_to(stack, f"{SECOND}T00:10:00")
    view = await table.finish()
    first, second = [ok(await api.http.get(f"/v1/daily/{day}/ranking")) for day in (FIRST, SECOND)]
    (entry,) = first["entries"]
    assert (entry["name"], entry["total"], entry["won"]) == (
        "Ana",
        view["seats"][0]["total"],
        0 in view["winners"],
    )
    assert entry["turns"] == len(
        [e for e in of_type(await table.log(), "turn_started") if e["seat"] == 0]
    )
    assert (entry["table"], second["entries"]) == (None, [])
    assert refusal(await ana.send(table.id, type="rematch")) == (409, "wrong_phase")
    assert ok(await ana.post("/v1/daily/table"))["day"] == SECOND

    jump_to(stack, f"{SECOND}T02:00:00")
    *log, last = await api.log(table.id)
    assert last == {"table": table.id, "seed": ok(await api.http.get(f"/v1/daily/{FIRST}"))["seed"]}
    assert_finished_and_fair(log, last["seed"])
    assert ok(await api.http.get(f"/v1/daily/{FIRST}/ranking"))["entries"][0]["table"] == table.id
    practice = await begin(await api.guest("Bo"), f"/v1/daily/{FIRST}/practice")
    assert (await practice.finish())["mode"] == "practice"
    assert play_of(await practice.log()) == play_of(log)
    assert ok(await api.http.get(f"/v1/daily/{FIRST}/ranking"))["players"] == 1


@pytest.mark.parametrize("scheduler", ["running", "down"])
async def test_a_game_unfinished_at_the_reveal_closes_unranked(api, stack, scheduler):
    table = await begin(ana := await api.guest())
    view = await table.with_dice_on_show()
    if scheduler == "down":
        await stack.stop("scheduler")
    jump_to(stack, f"{SECOND}T02:00:00")
    if scheduler == "running":
        await api.view_when(table.id, lambda view: view["phase"] == "closed")
    assert refusal(await ana.send(table.id, **sensible_move(view))) == (409, "stale")
    assert (await table.view())["closed_as"] == "revealed"
    assert ok(await api.http.get(f"/v1/daily/{FIRST}/ranking"))["players"] == 0


async def test_bots_do_not_play_on_past_the_reveal(api, stack):
    table = await begin(await api.guest())
    await stack.stop("scheduler", "bots")
    while (view := (await table.move())["table"])["turn"]["seat"] == 0:
        pass
    jump_to(stack, f"{SECOND}T02:00:00")
    await stack.start("bots")
    await api.view_when(table.id, lambda later: later["seq"] > view["seq"])
    assert (await table.log())[view["seq"]]["type"] == "table_closed"


async def test_two_schedulers_announce_each_day_once_and_on_time(api, stack, news):
    await stack.start("scheduler 2")
    await until(lambda: news)
    for path in (SECOND, f"{SECOND}/ranking", "2031-02-28"):  # tomorrow's seed is already made
        assert refusal(await api.http.get(f"/v1/daily/{path}")) == (404, "not_found")
    assert refusal(await api.http.get("/v1/daily/2031-02-30")) == (400, "invalid")
    jump_to(stack, f"{SECOND}T01:59:00")
    await until(lambda: len(news) > 1)
    assert ok(await api.http.get(f"/v1/daily/{FIRST}"))["seed"] is None
    assert [(kind, said["day"], "seed" in said) for kind, said in news] == [
        ("opened", FIRST, False),
        ("opened", SECOND, False),
    ]
    stack.skip(60)
    await until(lambda: len(news) > 2)
    day = ok(await api.http.get(f"/v1/daily/{FIRST}"))
    assert news[2:] == [("revealed", {**news[0][1], "seed": day["seed"]})]
    assert hashlib.sha256(bytes.fromhex(day["seed"])).hexdigest() == day["commitment"]
    assert (await stack.nats.jetstream().stream_info("TENK_DAILY")).state.messages == 3


async def test_a_scheduler_that_was_down_catches_up_and_replaces_no_seed(api, stack, news):
    await until(lambda: news)
    await stack.stop("scheduler")
    jump_to(stack, f"{SECOND}T00:01:00")
    played = ok(await (await api.guest()).post("/v1/daily/table"))
    jump_to(stack, "2031-03-09T12:00:00")
    assert refusal(await api.http.get("/v1/daily")) == (503, "unavailable")
    await stack.start("scheduler", "scheduler 2")
    await until(lambda: len(news) >= 5)
    assert [(kind, said["day"]) for kind, said in news] == [
        ("opened", FIRST),
        ("opened", SECOND),
        ("revealed", FIRST),
        ("revealed", SECOND),
        ("opened", "2031-03-09"),
    ]
    assert news[1][1]["commitment"] == news[3][1]["commitment"] == played["commitment"]
    assert ok(await api.http.get("/v1/daily"))["commitment"] == news[4][1]["commitment"]
    for change in ("UPDATE days SET seed = ''", "DELETE FROM days"):
        with pytest.raises(asyncpg.RaiseError):
            await stack.sql.execute(change)


async def test_nothing_public_shows_a_seed_or_another_guests_dice(api, stack):
    public = await stack.nats.subscribe("tenk.>")
    table, stranger = await begin(await api.guest()), await api.guest("Bo")
    await begin(stranger)
    ok(await table.guests[0].post(f"/v1/tables/{table.id}/hint"))
    path, operator = f"/v1/tables/{table.id}", {"Authorization": f"Bearer {OPERATOR_TOKEN}"}
    for play in (table.move, table.finish):
        await play()
        for headers in ({}, stranger.headers, {"Authorization": "Bearer nobody"}):
            for route in ("", "/events", "/events?after=1", "/stream", "/review"):
                assert refusal(await api.http.get(path + route, headers=headers)) == (403, "sealed")
            for route in ("/commands", "/hint"):
                response = await api.http.post(path + route, headers=headers, json={"type": "join"})
                assert refusal(response) == (403, "sealed")
        for hello in ({}, {"token": stranger.token}):
            async with api.socket(table.id, after=0, **hello) as socket:
                assert (await socket.receive())["code"] == "sealed"
                with pytest.raises(ConnectionClosed):
                    await socket.receive()
    assert refusal(await stranger.post(f"/v1/daily/{FIRST}/practice")) == (403, "sealed")

    log = await table.log()
    assert (await api.http.get(f"{path}/events", headers=operator)).text.count("\n") == len(log)
    for token in (OPERATOR_TOKEN, table.guests[0].token):
        async with api.socket(table.id, after=0, token=token) as socket:
            assert (await socket.receive())["events"] == log

    async def relayed():
        sealed = await stack.nats.jetstream().stream_info("TENK_SEALED")
        return sealed.state.messages >= await stack.sql.fetchval("SELECT count(*) FROM events")

    await until(relayed)
    heard = [await public.next_msg() for _ in range(public.pending_msgs)]
    assert {message.subject for message in heard} <= {"tenk.daily.opened"}
    routes = ("daily", f"daily/{FIRST}/ranking", "guests/me/daily", "guests/me/tables")
    told = "".join([(await stranger.ask("GET", f"/v1/{route}")).text for route in routes])
    assert '"used_hints":true' in told
    assert table.id not in told
    for (seed,) in await stack.sql.fetch("SELECT seed FROM days"):
        assert seed.hex() not in told + json.dumps(log) + str([each.data for each in heard])


async def test_the_ranking_puts_wins_first_then_fewer_turns_then_the_higher_total(api, stack):
    results = [
        (True, 14, 10_000),
        (True, 15, 11_000),
        (True, 15, 10_500),
        (True, 15, 10_500),
        (False, 9, 900),
    ]
    guests = [await api.guest(f"Guest {number}") for number in range(len(results))]
    for guest, result in reversed(list(zip(guests, results, strict=True))):
        table = ok(await guest.post("/v1/daily/table"))["id"]
        ranked = "(won, turns, total, used_hints, finished_ms) = ($2, $3, $4, false, opened_ms)"
        await stack.sql.execute(f"UPDATE games SET {ranked} WHERE table_id = $1", table, *result)
    entries, offset = [], 0
    while offset is not None:
        page = ok(await guests[4].ask("GET", f"/v1/daily/{FIRST}/ranking?limit=2&offset={offset}"))
        entries, offset = entries + page["entries"], page["next"]
        assert (page["players"], page["you"]["rank"], "on trust" in page["note"]) == (5, 5, True)
    assert [(e["won"], e["turns"], e["total"]) for e in entries] == results
    assert [(e["rank"], e["you"], bool(e["table"])) for e in entries] == [
        *((rank, False, False) for rank in (1, 2, 3, 3)),
        (5, True, True),
    ]


async def test_a_streak_counts_days_finished_in_a_row(api, stack):
    ana = await api.guest()
    for day in (FIRST, SECOND):
        jump_to(stack, f"{day}T13:00:00")
        await (await begin(ana)).finish(never_banking)
    jump_to(stack, f"{THIRD}T13:00:00")

    async def opened():
        return (await ana.post("/v1/daily/table")).is_success

    await until(opened)
    history = ok(await ana.ask("GET", "/v1/guests/me/daily"))
    assert (history["streak"], history["longest_streak"]) == (2, 2)
    assert [(day["day"], day["phase"]) for day in history["days"]] == [
        (THIRD, "briefing"),
        (SECOND, "ended"),
        (FIRST, "ended"),
    ]
    turns = history["days"][1]["result"]["turns"]
    line = (
        f"Ten Thousand {SECOND} · Lost after {turns} turns · 0 points · no hints · 2 days in a row"
    )
    assert [day["share"] for day in history["days"][:2]] == [None, line]
    stack.skip(DAY)
    history = ok(await ana.ask("GET", "/v1/guests/me/daily"))
    assert (history["streak"], history["longest_streak"]) == (0, 2)


async def test_time_zones_and_a_restart_at_noon_leave_one_day_and_the_same_dice(api, stack):
    seen = []
    try:
        for zone in ("<+13>-13", "<-08>8"):
            with pytest.MonkeyPatch.context() as patch:
                patch.setenv("TZ", zone)
                time.tzset()
                await stack.stop()
                await stack.start()
                table = await begin(await api.guest())
                view = await table.with_dice_on_show()
                seen.append((view["day"], view["commitment"], view["turn"]["dice"]))
    finally:
        time.tzset()
    assert seen[0] == seen[1]
    assert seen[0][0] == FIRST
