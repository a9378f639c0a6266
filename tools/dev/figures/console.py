"""Time the console's requests on a site with 5,000 live tables and a million stored games.

With TENK_SCREENSHOTS=DIR, it also saves a picture of each screen under that load.
"""

import asyncio
import os
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import httpx
from playwright.sync_api import sync_playwright

from figures import big_site, many_games
from tenthousand.app.staff import Staff
from tenthousand.runtime.clock import system_clock
from tenthousand.store.database import open_database
from tenthousand_cli.bench.stack import Stack, own_stack
from workbench.chromium import find_chromium

TABLES = 5_000
THINK_MS = 10_000
LOAD_S = 180
ROUNDS = 11
PLAYER = many_games.id_of("regular")

_WINDOWS = {"laptop": (1280, 800), "phone": (360, 640)}


def measure() -> str:
    with TemporaryDirectory() as path:
        big_site.fill(Path(path))
        with own_stack(Path(path)) as stack:
            return _measure(stack, asyncio.run(_add_operator(stack)))


async def _add_operator(stack: Stack) -> str:
    async with open_database(stack.settings) as database:
        return await Staff(database, system_clock, "operator").add("Olga", by="figures")


def _measure(stack: Stack, token: str) -> str:
    bench = [str(Path(sys.executable).with_name("tenk")), "bench", "--url", stack.url]
    subprocess.run([*bench, "--seconds=40"], check=True)  # real games, for the dice statistics
    # With a bot at each table, the gateway has sockets to spare for the console.
    load = ["--bots", f"--tables={TABLES}", f"--think-ms={THINK_MS}", f"--seconds={LOAD_S}"]
    with (
        subprocess.Popen([*bench, *load]) as playing,
        httpx.Client(
            base_url=f"{stack.url}/v1/operator/",
            headers={"Authorization": f"Bearer {token}"},
            timeout=30,
            trust_env=False,
        ) as operator,
    ):
        while (operator.get("activity").json()["history"][-1]["players"] or 0) < TABLES:
            if playing.poll() is not None:
                sys.exit("The load ended before all its tables were playing.")
            time.sleep(1)
        table = operator.get("tables?phase=playing").json()["tables"][0]["id"]
        times_ms = _time_requests(operator, table)
        if folder := os.environ.get("TENK_SCREENSHOTS"):
            _save_screens(stack.url, token, table, Path(folder))
    lines = [f"{f'ms, of {ROUNDS}':70}{'median':>8}{'most':>8}"]
    lines += (f"{name:70}{median(ms):8.0f}{max(ms):8.0f}" for name, ms in times_ms.items())
    return "\n".join(lines)


def _time_requests(operator: httpx.Client, table: str) -> dict[str, list[float]]:
    ranking = f"ranking?day={many_games.TODAY}"
    reads = [
        *("status", "activity", "maintenance", "actions", "reports", "usage", "dice"),
        *("tables", f"tables?offset={TABLES - 50}", "tables?stuck=true", "tables?phase=ended"),
        *("tables?q=ZOË", "tables?q=nobody", f"tables/{table}", f"tables/{table}/verdict"),
        *("guests", "guests?name=ZOË", "guests?name=nobody", "guests?banned=true"),
        *(f"../audit/games?guest={PLAYER}", ranking, f"{ranking}&offset=89950"),
    ]
    requests = [("GET", path) for path in reads]
    requests += ((method, f"guests/{PLAYER}/ban") for method in ("PUT", "DELETE"))
    times_ms = defaultdict(list)
    for _ in range(ROUNDS):
        for method, path in requests:
            body = {"reason": "Spam"} if method == "PUT" else None
            took = operator.request(method, path, json=body).raise_for_status().elapsed
            times_ms[f"{method} {path}"].append(1000 * took.total_seconds())
    return times_ms


def _save_screens(url: str, token: str, table: str, folder: Path) -> None:
    plain = (
        "now",
        "tables",
        "guests",
        "reports",
        "words",
        "usage",
        "dice",
        "maintenance",
        "actions",
    )
    addresses = {name: name for name in plain} | {
        "table": f"tables/{table}",
        "guest": f"guests/{PLAYER}",
        "ranking": f"ranking?day={many_games.TODAY}",
    }
    program, environment = find_chromium()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, env=os.environ | environment)
        page = browser.new_page()
        page.goto(f"{url}/console")
        page.get_by_label("token").fill(token)
        page.get_by_role("button", name="Sign in").click()
        page.locator(".console").wait_for()
        for name, address in addresses.items():
            page.goto("about:blank")
            page.goto(f"{url}/console#/{address}", wait_until="networkidle")
            for window, (width, height) in _WINDOWS.items():
                page.set_viewport_size({"width": width, "height": height})
                page.screenshot(path=folder / f"{name}-{window}.png", full_page=True)
