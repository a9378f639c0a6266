"""The ways in which the network is cut, and a record of what each did."""

import asyncio
import json
import math
import time
from collections import defaultdict
from contextlib import suppress

import httpx

from tenthousand.bus.owners import partition_of
from tenthousand.runtime.clock import system_clock
from tenthousand.store.leases import LEASE_S
from tenthousand_tables.ownership.lease_holder import RENEW_S
from tests.deploy.files import ADDRESSES
from tests.faults.crowd import TURN_S
from tests.faults.schedule import Outage
from tests.machines.network import BRIDGE, cut
from tests.machines.postgres import fetch
from tests.machines.walkthrough import settle
from tests.support.http import http_client
from tests.support.waiting import until

ROUTE_PORT = 6222
# Longer than the 20 s after which NATS drops a silent connection.
CUT_S = 25
CUTS = ("one-from-postgres", "all-from-postgres", "one-nats-server", "one-machine")


class Cuts:
    def __init__(self, machines, database_url, crowd):
        self._machines, self._database_url, self._crowd = machines, database_url, crowd
        self.outages, self.plays_again_s, self.found = [], {}, defaultdict(list)

    async def inflict(self, name):
        await getattr(self, f"_{name.replace('-', '_')}")(name)
        await settle(self._machines)
        await asyncio.sleep(TURN_S + 1)  # for the timeouts that the cut delayed

    async def _one_from_postgres(self, name):
        await self._lose_a_worker(name, self._machines[1], [BRIDGE], self._postgres_port)

    async def _all_from_postgres(self, _):
        before = await self._count_connections()
        with cut(ADDRESSES, [BRIDGE], self._postgres_port):
            from_ms = system_clock()
            await asyncio.sleep(CUT_S)
            # Keepalives pass over the few connections that had an answer on its way.
            if (left := await self._count_connections()) > before / 2:
                self.found["dead_connections"].append(f"Postgres kept {left} of {before}")
            self.outages.append(Outage(from_ms, system_clock()))

    async def _one_nats_server(self, name):
        """Its clients still reach it, but it reaches neither of the other servers."""
        machine = self._machines[-1]
        server = (await self._servers_of("tables"))[machine.address]
        gateways_servers = set((await self._servers_of("gateway")).values())
        owned = await self._partitions_of(machine)
        with cut([server], set(ADDRESSES) - {server}, ROUTE_PORT):
            if gateways_servers != {server}:  # some players cannot reach this worker
                self.outages.append(Outage(system_clock(), system_clock(), owned))
            await self._hold(name)

    async def _one_machine(self, name):
        """The first machine has the proxy, and the walk-through has no second one."""
        servers = list((await self._servers_of("tables")).values())
        victim = max(self._machines[1:], key=lambda each: servers.count(each.address))
        await self._lose_a_worker(name, victim, {*ADDRESSES, BRIDGE} - {victim.address})

    async def _lose_a_worker(self, name, machine, others, port=None):
        owned = await self._partitions_of(machine)
        with cut([machine.address], others, port):
            # Nobody else can have its tables until its lease, last renewed a moment ago, runs out.
            from_ms = system_clock()
            self.outages.append(Outage(from_ms, from_ms + 1000 * (LEASE_S - 2 * RENEW_S), owned))
            await self._hold(name)

    async def _hold(self, name):
        """Let the cut last, and note how soon all tables could be played in spite of it."""
        began_s = time.monotonic()
        with suppress(TimeoutError):
            async with asyncio.timeout(CUT_S), http_client(trust_env=False, timeout=2) as http:
                await until(lambda: self._all_tables_answer(http), math.inf)
                self.plays_again_s[name] = round(time.monotonic() - began_s, 1)
                await asyncio.Future()
        if name not in self.plays_again_s:
            self.found["plays_again"].append(f"{name}: some tables were stuck until the cut ended")

    async def _all_tables_answer(self, http):
        """Whether each gateway that the proxy would use can reach the owner of each partition."""

        async def succeeds(request):
            with suppress(httpx.TransportError):
                return (await request).is_success

        async def serves(address):
            if not await succeeds(http.get(f"http://{address}:10010/readyz")):
                return None
            # Opening a table again changes nothing, but only its owner can answer.
            games = {partition_of(game.id): game for game in self._crowd.games}.values()
            requests = (
                http.post(
                    f"http://{address}:10000/v1/tables",
                    json=game.request,
                    headers={"Authorization": f"Bearer {game.host['token']}"},
                )
                for game in games
            )
            return all(await asyncio.gather(*map(succeeds, requests)))

        return set(await asyncio.gather(*map(serves, ADDRESSES))) - {None} == {True}

    async def _servers_of(self, service):
        """The address of the NATS server that each copy happened to choose, by the copy's own."""
        async with http_client(trust_env=False) as http:
            return {
                client["ip"]: address
                for address in ADDRESSES
                for client in (await http.get(f"http://{address}:8222/connz")).json()["connections"]
                if client.get("name") == f"tenk-{service}"
            }

    async def _count_connections(self):
        query = "SELECT 1 FROM pg_stat_activity WHERE host(client_addr) = ANY ($1)"
        return len(await fetch(self._database_url, query, ADDRESSES))

    async def _partitions_of(self, machine):
        taken = [line for line in machine.log("tenk@tables.log") if "partitions_taken" in line]
        query = "SELECT partition FROM leases WHERE worker = $1"
        rows = await fetch(self._database_url, query, json.loads(taken[-1])["worker"])
        return {row["partition"] for row in rows}

    @property
    def _postgres_port(self):
        return httpx.URL(self._database_url).port
