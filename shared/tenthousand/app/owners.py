"""What the use cases need from the tables service."""

from typing import Protocol

from tenthousand.bus.messages import Question, Update


class TableOwners(Protocol):
    """The services pass `bus.owners.Owners`. A command passes one that connects only if asked."""

    async def ask(self, request: Question) -> Update: ...
