import pytest
from pydantic import SecretStr

from tenthousand.app.access import Access
from tenthousand.app.guests import Guests
from tests.support.memory import Clock, MemoryOwners, MemoryStore


@pytest.fixture
def store(monkeypatch):
    return MemoryStore.install(monkeypatch)


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def owners():
    return MemoryOwners()


@pytest.fixture
def guests(store, clock, owners):
    return Guests(store, clock, owners)


@pytest.fixture
async def ana(guests):
    return await guests.create("Ana")


@pytest.fixture
def access(store, clock, guests):
    return Access(store, clock, guests, SecretStr("operator"))
