"""One stack for all the tests that are marked `shared_stack`.

It runs in a thread of its own, since each test has its own event loop. It uses the same NATS as
the worker's other stacks, so it is stopped before any test that does not share it.
"""

from contextlib import ExitStack, asynccontextmanager

import pytest
from anyio.from_thread import start_blocking_portal

from tests.support.databases import database_from
from tests.support.stack import new_stack

_SHARED = pytest.StashKey["SharedStack"]()


class SharedStack:
    def __init__(self, servers, template):
        self._servers, self._template = servers, template
        self._exits = ExitStack()
        self._url = None

    def url(self):
        """Starts the stack if it is not running."""
        if self._url is None:
            portal = self._exits.enter_context(start_blocking_portal())
            self._url = self._exits.enter_context(portal.wrap_async_context_manager(self._run()))
        return self._url

    def stop(self):
        self._url = None
        self._exits.close()

    @asynccontextmanager
    async def _run(self):
        postgres_url, nats_url = self._servers
        async with (
            database_from(postgres_url, self._template) as database_url,
            new_stack(database_url, nats_url) as stack,
        ):
            await stack.start()
            yield stack.url


@pytest.fixture(scope="session")
def shared_stack(request, servers, template):
    shared = request.config.stash[_SHARED] = SharedStack(servers, template)
    yield shared
    shared.stop()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Have one worker run the sharing tests in a row."""
    for item in items:
        if item.get_closest_marker("shared_stack"):
            item.add_marker(pytest.mark.xdist_group("shared_stack"))


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    shares = item.get_closest_marker("shared_stack")
    if shares and "idle_stack" in item.fixturenames:
        pytest.fail("A test cannot both share a stack and have its own.", pytrace=False)
    if not shares and _SHARED in item.config.stash:
        item.config.stash[_SHARED].stop()
