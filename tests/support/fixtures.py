"""Servers and stacks, for every kind of test that needs real ones."""

import asyncio

import httpx
import pytest

from tenthousand.runtime.fault import Fault
from tests.support.databases import database_from, migrated_template, tune_for_tests
from tests.support.http import http_client
from tests.support.players import Api, Guest
from tests.support.proxy import Proxy
from tests.support.servers import container_servers, docker_answers, local_servers, wants_containers
from tests.support.stack import new_stack
from tests.support.up import Up


@pytest.fixture(scope="session")
def servers(request, tmp_path_factory):
    """The URLs of a Postgres and a NATS that belong to this process."""
    containers = wants_containers(request.config.getoption("--containers"))
    if containers and not docker_answers():
        _stop_the_run(request.session, "--containers needs Docker, and no engine answers.")
    try:
        source = container_servers() if containers else local_servers(tmp_path_factory.mktemp("s"))
        with source as urls:
            asyncio.run(tune_for_tests(urls[0]))
            yield urls
    except Fault as fault:
        _stop_the_run(request.session, str(fault))


def _stop_the_run(session, reason):
    """`pytest.exit` would look like a crash in a worker, and the reason would be lost."""
    session.shouldfail = reason
    raise pytest.fail.Exception(reason, pytrace=False) from None


@pytest.fixture(scope="session")
def template(servers):
    return asyncio.run(migrated_template(servers[0]))


@pytest.fixture
async def empty_database(servers):
    async with database_from(servers[0]) as url:
        yield url


@pytest.fixture
async def stack_database(servers, template):
    """The stack's database. An upgrade test overrides this with an older release's."""
    async with database_from(servers[0], template) as url:
        yield url


@pytest.fixture
async def idle_stack(servers, stack_database):
    """A migrated database and an empty stream, with no service running yet."""
    async with new_stack(stack_database, servers[1]) as stack:
        yield stack


@pytest.fixture
async def stack(idle_stack):
    await idle_stack.start()
    return idle_stack


@pytest.fixture
def gateway_url(request):
    """The gateway of the test's own stack, unless the test is marked `shared_stack`."""
    if request.node.get_closest_marker("shared_stack"):
        return request.getfixturevalue("shared_stack").url()
    return request.getfixturevalue("stack").url


@pytest.fixture
async def api(gateway_url):
    async with http_client(base_url=gateway_url, timeout=30) as http:
        yield Api(http)


@pytest.fixture
async def operator(api, stack):
    """A caller with the token of an operator named Olga."""
    return Guest(api, id=None, name="Olga", token=await stack.add_staff("operator", "Olga"))


@pytest.fixture
async def postgres_link(stack):
    async with Proxy(stack.database_url) as link:
        yield link
        await stack.stop()


@pytest.fixture
async def nats_link(stack):
    async with Proxy(stack.nats_url) as link:
        yield link
        await stack.stop()


@pytest.fixture
async def up(tmp_path):
    """A `tenk up` that is not yet started."""
    up = Up(tmp_path)
    yield up
    if up.process is not None and up.process.poll() is None:
        await up.stop()


@pytest.fixture
async def up_api(up):
    await up.start()
    # A restart of the stack would leave idle connections dead.
    fresh = httpx.Limits(max_keepalive_connections=0)
    async with http_client(base_url=up.url, timeout=30, limits=fresh) as http:
        yield Api(http)
