"""What the use cases need from the tables service."""

from typing import Protocol

from tenthousand.bus.messages import Request, Update


class TableOwners(Protocol):
    """The services pass `bus.owners.Owners`. A command passes one that connects only if asked."""

    async def ask(self, request: Request) -> Update: ...

    async def ask_once(self, request: Request) -> Update | None: ...
