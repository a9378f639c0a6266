"""Run the commands of "Three machines" in docs/deploying.md, as that page has them."""

import asyncio
import re
import shutil
from contextlib import suppress

import httpx

from tenthousand.runtime.fault import Fault
from tests.deploy.files import ADDRESSES, PROJECT
from tests.machines.postgres import fetch, make_database
from tests.support.http import http_client
from tests.support.waiting import until

PAGE = (PROJECT / "docs/deploying.md").read_text()
ENOUGH = r"For this layout, (\d+)\sis\senough"
# No certificate can be had for a made-up name, so the site is plain HTTP.
SITE = f"http://{ADDRESSES[0]}"
SETTLE_S = 90


def steps():
    """The code blocks of each step that has any, by the step's number."""
    section = PAGE.split("\n## Three machines\n")[1]
    _, *parts = re.split(r"^\*\*(\d)\. ", section.split("\n## ")[0], flags=re.M)
    blocks = (re.findall(r"^```(?:sh|sql)\n(.*?)^```", text, re.M | re.S) for text in parts[1::2])
    return {int(number): found for number, found in zip(parts[::2], blocks, strict=True) if found}


async def follow(machines, admin_url, report):
    """Gives the URL of the database."""
    first, blocks = machines[0], steps()
    assert list(blocks) == [1, 3, 4, 5, 6, 7, 8], "The walk-through's steps have changed."

    async def on(chosen, script):
        await asyncio.gather(*(machine.shell(script) for machine in chosen))

    report("step 1: Postgres")
    database_url = await make_database(admin_url, int(re.search(ENOUGH, PAGE)[1]))
    for statement in blocks[1][0].splitlines():
        await fetch(database_url, statement)

    report("step 3: install")
    await on(machines, "".join(blocks[3]))

    report("step 4: settings")
    make_passwords, configure = blocks[4]
    await first.shell(make_passwords)
    _copy_to_others(machines, "/root/passwords")
    for machine in machines:
        own = {
            "postgresql://USER:PASSWORD@HOST/DB": database_url,
            "https://dice.example": SITE,
            f"/etc/tenk {ADDRESSES[0]}": f"/etc/tenk {machine.address}",
        }
        await machine.shell(_replaced(configure, own))
        # All the players have one address.
        await machine.shell("echo TENK_RATE_LIMITS=off >>/etc/tenk/gateway.env")

    report("steps 5 and 6: NATS, the schema and the streams")
    await on(machines, "".join(blocks[5]))
    await _all_answer([f"http://{address}:8222/healthz" for address in ADDRESSES])
    await on([first], "".join(blocks[6]))

    report("steps 7 and 8: the services and the proxy")
    await on(machines, "".join(blocks[7]))
    await on([first], "".join(blocks[8]))
    await settle(machines)

    report("reloading NATS and Caddy")
    await _reload(machines)
    await settle(machines)
    return database_url


async def _reload(machines):
    first = machines[0]
    await _tenk(first, "admin reader add stats")
    _copy_to_others(machines, "/etc/tenk/users/users.conf")
    for machine in machines:
        await machine.shell("systemctl reload tenk-nats")
    for machine in machines:
        await until(lambda m=machine: "Reloaded server" in "".join(m.log("tenk-nats.log")))
    await first.shell("systemctl reload caddy")


async def settle(machines):
    """Wait until every process is ready, and `tenk status` says that the service is healthy."""
    probes = [f"http://{each}:{port}/readyz" for each in ADDRESSES for port in range(10010, 10014)]
    await _all_answer([*probes, f"{SITE}/readyz"])

    async def healthy():
        with suppress(Fault):
            return await _tenk(machines[0], "status")

    with suppress(AssertionError):
        return await until(healthy, SETTLE_S)
    return await _tenk(machines[0], "status")  # its failure says what is wrong


async def _tenk(machine, words):
    return await machine.shell(f"set -a; . /etc/tenk/tenk.env; tenk {words}")


async def _all_answer(urls):
    async with http_client(trust_env=False, timeout=3) as http:

        async def answered():
            with suppress(httpx.TransportError):
                while urls and (await http.get(urls[0])).is_success:
                    urls.pop(0)
            return not urls

        try:
            await until(answered, SETTLE_S)
        except AssertionError:
            raise Fault(f"{urls[0]} is not ready after {SETTLE_S} s.") from None


def _copy_to_others(machines, file):
    for other in machines[1:]:
        shutil.copy(machines[0].path(file), other.path(file))


def _replaced(script, replacements):
    for example, value in replacements.items():
        assert example in script, f"The walk-through no longer has {example}."
        script = script.replace(example, value)
    return script
