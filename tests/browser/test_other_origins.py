"""Somebody else's pages, on an origin of their own, using /web/client.js."""

import asyncio
import os
import re
from pathlib import Path

import pytest
from playwright.async_api import expect

from tests.support.devices import HOST, NO_CLOCK
from tests.support.http_proxy import HttpProxy
from tests.support.waiting import until
from workbench.npm import get_packages, run_tool

pytestmark = pytest.mark.slow

DOCS = Path(__file__).parents[2] / "docs"
USUAL_GATEWAY = "http://127.0.0.1:10000"
LOST = ("WebSocket connection to", "net::ERR_")
A_FRAME = b"\x81"  # how any text frame starts. The rest of a client's is masked.


def the_manuals_game():
    return re.search(r"```js\n(.*?)```", (DOCS / "clients.md").read_text(), re.DOTALL)[1]


async def test_the_scoreboard_follows_a_game(room, stack, api, site, tmp_path, throws):
    source = (DOCS / "examples/scoreboard.html").read_text()
    assert len(source.splitlines()) < 50
    gateway = f"http://{HOST}:{stack.port}"
    (tmp_path / "scoreboard.html").write_text(source.replace(USUAL_GATEWAY, gateway))
    table = await api.game(rules={**NO_CLOCK, "opening": 0})
    name = "<img src=x onerror=alert(1)>"
    for guest in table.guests:
        await guest.ask("PATCH", "/v1/guests/me", json={"name": name})

    screen = await room.device(url=site)
    cells = screen.page.get_by_role("cell")
    await screen.visit(f"/scoreboard.html?code={(await table.view())['code']}")
    await screen.sees(f"TENK_CORS_ORIGINS does not name {site}.")
    screen.ignore_errors("blocked by CORS policy", "net::ERR_FAILED")

    await stack.restart("gateway", cors_origins=site)
    await screen.page.reload()
    await expect(cells).to_have_text([name, "0", f"{name} 2", "0"])
    throws("1 1 1 2 3 4", "5 5 5 2 3 4")
    await table.play_until(lambda view: view["turn"]["seat"] == 1)
    await expect(cells).to_have_text([name, "1,000", f"{name} 2", "0"])
    await expect(screen.page.locator(".lit")).to_contain_text(f"{name} 2")
    if folder := os.environ.get("TENK_SCREENSHOTS"):
        await screen.page.screenshot(path=Path(folder, "scoreboard.png"))
    assert screen.errors == []

    await stack.stop("gateway")
    await screen.sees("Reconnecting…")
    await stack.start("gateway", cors_origins=site)
    await table.play_until(lambda view: view["turn"]["seat"] == 0)
    await expect(cells).to_have_text([name, "1,000", f"{name} 2", "500"])

    await screen.visit("/scoreboard.html?code=333333")
    await screen.sees("No table has")
    screen.ignore_errors(*LOST, "404")


async def test_the_manuals_game_is_played_and_can_be_read_by_event_source(
    room, stack, api, site, tmp_path
):
    await stack.restart("gateway", cors_origins=site)
    gateway = f"http://{HOST}:{stack.port}"
    (tmp_path / "game.js").write_text(the_manuals_game().replace(USUAL_GATEWAY, gateway))
    page = (await room.device(url=site)).page
    await page.goto(site)
    async with page.expect_console_message() as said:
        await page.evaluate("import('/game.js').then(() => {})")
    table, result = (await said.value).text.split(" ", 1)
    log = await api.log(table)
    assert result == "Ana {}, Easy bot {}".format(*log[-1]["totals"])

    first_of = """(url) => new Promise((resolve, reject) =>
      Object.assign(new EventSource(url), {onmessage: ({data}) => resolve(data), onerror: reject})
    ).then(JSON.parse)"""
    assert await page.evaluate(first_of, f"{gateway}/v1/tables/{table}/stream") == log[0]


@pytest.mark.parametrize(("upgrades", "a_command"), [("pass", A_FRAME), ("strip", b'"add_bot"')])
async def test_the_module_reconnects_resumes_and_sends_again(
    room, stack, api, site, upgrades, a_command
):
    await stack.restart("gateway", cors_origins=site)
    ana, device = await api.guest(), await room.device(url=site)
    await device.visit("/")
    run = device.page.evaluate
    async with HttpProxy(stack.url, upgrades) as line:
        line.cut_after = b'"preset"'
        table = await run(
            """async ([gateway, token]) => {
              const {ask, TableLink} = await import(`${gateway}/web/client.js`);
              const body = {preset: "classic"};
              const {id} = await ask(gateway, "POST", "/v1/tables", {token, body});
              Object.assign(window, {heard: [], signs: []});
              const update = (events) => heard.push(...events);
              const reconnecting = (lost) => signs.push(lost);
              window.follow = (id, more) => new TableLink(`${gateway}/`, id, {token, ...more});
              window.link = follow(id, {update, reconnecting});
              return id;
            }""",
            [line.url, ana.token],
        )
        assert line.cut_after is None
        assert [each["id"] for each in await ana.tables()] == [table]
        await device.page.wait_for_function("link.present?.length")

        line.cut_before = a_command
        assert len((await run("link.send({type: 'add_bot', bot: 'easy'})"))["seats"]) == 2
        assert line.cut_before is None
        # Chromium may repeat a POST by itself, and the link then notices nothing.
        assert await run("signs.splice(0)") == [True, False] or upgrades == "strip"

        line.cut_after, line.down = a_command, True
        await run("void (window.answer = link.send({type: 'add_bot', bot: 'hard'}))")
        await api.view_when(table, lambda view: len(view["seats"]) == 3)
        await until(lambda: line.refused_connections)
        await (await api.guest("Bo")).do(table, type="join")
        assert await run("[link.waiting, link.connected]") == [True, False]
        line.restore()
        seats = (await run("answer"))["seats"]
        assert [seat["bot"] for seat in seats] == [None, "easy", "hard", None]
        assert await run("heard") == await run("link.events") == await api.log(table)
        assert await run("signs") == [True, False]

        # A restore from a backup leaves a client with more events than the server, or other ones.
        await run("""() => new Promise((resolve) => {
          const update = () => window.again.events.length && resolve();
          window.again = follow(link.id, {update, rewound: () => signs.push("rewound")});
        })""")
        for spoil in ("again.events.push({})", "again.events.at(-1).hash = 'other'"):
            await run(f"signs.length = 0, {spoil}, dispatchEvent(new Event('online'))")
            await device.page.wait_for_function("signs.includes('rewound') && again.connected")
            assert await run("again.events") == await api.log(table)

        for failing, code in [
            ("link.send({type: 'roll', decision: link.view.seq})", "wrong_phase"),
            ("link.send({type: 'add_bot', bot: 'x'.repeat(70000)})", "too_large"),
            ("(async () => follow(link.view.code + '/'))()", "not_found"),
            ("new Promise((_, refused) => follow('nope', {refused}))", "not_found"),
            ("follow(link.id, {token: 'x', refused() {}}).send({type: 'join'})", "unauthenticated"),
            ("[link.send({type: 'join'}), link.close()][0]", "closed"),
            ("link.send({type: 'join'})", "closed"),
        ]:
            assert await run(f"{failing}.catch((problem) => problem.code)") == code, failing
    device.ignore_errors(*LOST, "409")


async def test_the_served_types_check_the_manuals_game(api, tmp_path):
    await asyncio.to_thread(get_packages)
    for name in ("client.js", "client.d.ts"):
        answer = await api.http.get(f"/web/{name}")
        assert answer.headers["access-control-allow-origin"] == "*"
        assert answer.headers["cache-control"] == "no-cache"
        (tmp_path / name).write_bytes(answer.content)
    game = the_manuals_game().replace(f"{USUAL_GATEWAY}/web/client.js", "./client.js")
    (tmp_path / "game.mts").write_text(f"""{game}
        import type {{ Command, Guest, Keep, LogEvent, Rules, Seat, Turn }} from "./client.js";
        // @ts-expect-error: the view has a real type, and this is no field of it
        link.view.score;
        // @ts-expect-error: none of the game's types is global
        let view: View;
    """)
    (tmp_path / "package.json").write_text('{"type": "module"}')
    (tmp_path / "tsconfig.json").write_text(
        '{"compilerOptions": {"strict": true, "noEmit": true, "module": "nodenext", "types": []}}'
    )
    assert await asyncio.to_thread(run_tool, "tsc", ["--project", str(tmp_path)]) == 0
