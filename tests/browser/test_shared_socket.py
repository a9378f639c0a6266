"""The ES module's list and its socket for many tables, on a page of another origin."""

import os
from pathlib import Path

import pytest
from playwright.async_api import expect

from tests.support.devices import HOST, NO_CLOCK
from tests.support.http_proxy import HttpProxy
from tests.support.players import ok
from tests.support.waiting import until

pytestmark = pytest.mark.slow

EXAMPLE = Path(__file__).parents[2] / "docs/examples/live_games.html"
LOST = ("WebSocket connection to", "net::ERR_")
A_FRAME = b"\x81"  # how any text frame starts. The rest of a client's is masked.


async def test_the_example_shows_every_listed_game_live_over_one_socket(
    room, stack, api, site, tmp_path, throws
):
    source = EXAMPLE.read_text()
    assert len(source.splitlines()) < 60
    gateway = f"http://{HOST}:{stack.port}"
    (tmp_path / EXAMPLE.name).write_text(source.replace("http://127.0.0.1:10000", gateway))
    await stack.restart("gateway", cors_origins=site)
    rules, name = {**NO_CLOCK, "opening": 0}, "<img src=x onerror=alert(1)>"
    await api.game(rules=rules)
    game = await api.game(rules=rules, listing="watch")
    await game.guests[0].ask("PATCH", "/v1/guests/me", json={"name": name})
    host = await api.guest("Cy")
    lobbies = [(await host.open(listing="open"))["id"] for _ in range(101)]  # over one page

    screen, sockets = await room.device(url=site), []
    screen.page.on("websocket", lambda socket: sockets.append(socket.url))
    await screen.visit(f"/{EXAMPLE.name}")
    boards = screen.page.locator("table:has(td)")
    await expect(boards).to_have_count(102)
    cells = boards.filter(has_text=name).get_by_role("cell")
    await expect(cells).to_have_text([name, "0", "Bo", "0"])
    throws("1 1 1 2 3 4", "5 5 5 2 3 4")
    await game.play_until(lambda view: view["turn"]["seat"] == 1)
    await expect(cells).to_have_text([name, "1,000", "Bo", "0"])

    for table in lobbies[2:]:
        await host.do(table, type="leave")
    await api.game(1, bots=["expert"], rules=rules, listing="watch")
    await screen.sees("Expert bot")
    await expect(boards).to_have_count(4)
    assert sockets == [f"ws://{HOST}:{stack.port}/v1/socket"]
    if folder := os.environ.get("TENK_SCREENSHOTS"):
        await screen.page.screenshot(path=Path(folder, "live_games.png"))

    await stack.stop("gateway")
    await screen.sees("Reconnecting…")
    await stack.start("gateway", cors_origins=site)
    await game.play_until(lambda view: view["turn"]["seat"] == 0)
    await expect(cells).to_have_text([name, "1,000", "Bo", "500"])
    screen.ignore_errors(*LOST, "503")


async def test_links_on_one_socket_resume_resend_and_fail_apart(room, stack, api, site, operator):
    ana, device = await api.guest(), await room.device(url=site)
    one, two = [(await ana.open())["id"] for _ in range(2)]
    await device.visit("/")
    run, wait_for = device.page.evaluate, device.page.wait_for_function
    async with HttpProxy(stack.url, "pass") as line:
        await run(
            """async ([gateway, token, one, two]) => {
              const {ManyTables} = await import(`${gateway}/web/client.js`);
              Object.assign(window, {said: [], fresh: [], notices: []});
              const note = (kind) => (value) => said.push([kind, value ?? null]);
              window.connect = (more) => new ManyTables(gateway, more);
              window.socket = connect({
                token, seated: note("seated"), yourTurn: note("yourTurn"), opened: note("opened"),
                reconnecting: note("lost"), notice: ({message}) => notices.push(message),
              });
              window.one = socket.follow(one);
              const update = (events) => fresh.push(...events);
              window.two = socket.follow(two, {history: false, present: false, update});
            }""",
            [line.url, ana.token, one, two],
        )
        await wait_for("one.present && two.present")
        assert await run("[one.present, two.present]") == [[0], []]
        refusal = "new Promise((refused) => socket.follow('nope', {refused})).then((p) => p.code)"
        assert await run(refusal) == "not_found"
        await ana.do(two, type="add_bot", bot="easy")
        await wait_for("fresh.length")

        line.cut_after, line.down = A_FRAME, True
        await run("void (window.answer = one.send({type: 'add_bot', bot: 'hard'}))")
        await until(lambda: line.refused_connections)
        await ana.do(two, type="add_bot", bot="hard")
        assert await run("[socket.connected, one.connected, one.waiting]") == [False, False, True]
        line.restore()
        assert len((await run("answer"))["seats"]) == 2
        await wait_for("fresh.length === 2")
        assert await run("one.events") == await api.log(one)
        assert await run("[fresh, two.events]") == [(await api.log(two))[2:], []]

        # A second link to a table replaces the first, and gets none of that one's frames.
        await run("""() => {
          window.old = two;
          old.send({type: 'add_bot', bot: 'easy'}).catch(() => {});
          window.two = socket.follow(two.id);
        }""")
        await wait_for("two.view.seats?.length === 4")
        assert await run("[two.events, old.connected]") == [await api.log(two), False]

        solo = (await ana.open(preset="solo", bots=["easy"]))["id"]
        for kind in ("start", "ready"):
            await ana.do(solo, type=kind)
        notice = {"message": "Back soon", "closed": False}
        ok(await operator.ask("PUT", "/v1/operator/maintenance", json=notice))
        await wait_for("said.length === 6 && notices.length === 2")
        assert await run("notices") == [None, "Back soon"]
        assert await run("said") == [
            *(["opened", None], ["lost", True], ["lost", False], ["opened", None]),
            *(["seated", solo], ["yourTurn", solo]),
        ]

        for failing, code in [
            ("one.send({type: 'roll', decision: one.view.seq})", "wrong_phase"),
            ("new Promise((_, refused) => connect({token: 'x', refused}))", "unauthenticated"),
            ("[one.send({type: 'join'}), socket.close()][0]", "closed"),
            ("(async () => socket.follow(one.id))()", "closed"),
        ]:
            assert await run(f"{failing}.catch((problem) => problem.code)") == code, failing
    device.ignore_errors(*LOST)
