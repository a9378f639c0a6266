"""Reach a gateway's limits quickly, by starting it with smaller ones."""

import asyncio
import socket
from contextlib import asynccontextmanager

import pytest
from prometheus_client import REGISTRY

from tenthousand.game.days import DAY_MS, day_at
from tenthousand_gateway import limits
from tests.support.http import http_client
from tests.support.players import Api
from tests.support.waiting import until

HOUR_MS = 3_600_000


def few(rate, burst):
    """A rate that refills so slowly that only a jump of the clock allows another request."""
    return rate._replace(burst=burst, refill_ms=HOUR_MS)


@pytest.fixture
async def gateway_with(idle_stack, monkeypatch):
    """Start the stack. Names in capitals are limits, and the others the gateway's settings."""
    async with http_client(base_url=idle_stack.url, timeout=30) as http:

        async def start(*others, **changes):
            for name in [name for name in changes if name.isupper()]:
                monkeypatch.setattr(limits, name, changes.pop(name))
            await idle_stack.start("gateway", **changes)
            if others:
                await idle_stack.start(*others)
            return Api(http)

        yield start


async def with_two_days(api, stack):
    """Wait for Today's game, and give a past day that can be practised."""

    async def has_todays_game():
        return (await api.http.get("/v1/daily")).is_success

    await until(has_todays_game)
    past = day_at(stack.clock() - 3 * DAY_MS)
    await stack.sql.execute("INSERT INTO days VALUES ($1, $2, 2)", past, bytes(32))
    return past


def metric(name, **labels):
    """Every test in this process adds to the same metrics, so compare two readings."""
    return REGISTRY.get_sample_value(name, labels) or 0


def forwarded_for(address):
    return {"X-Forwarded-For": address}


@asynccontextmanager
async def raw_connection(stack, sent=b"", *, buffer_bytes=1024):
    """A TCP connection with a small receive buffer, which reads only when the test does."""
    loop = asyncio.get_running_loop()
    with socket.socket() as connection:
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, buffer_bytes)
        connection.setblocking(False)
        await loop.sock_connect(connection, ("127.0.0.1", stack.port))
        await loop.sock_sendall(connection, sent)
        yield connection


async def read_to_the_end(connection):
    received = b""
    while more := await asyncio.get_running_loop().sock_recv(connection, 65536):
        received += more
    return received
