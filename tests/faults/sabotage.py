"""A tables worker with one safeguard broken, to show that the checker can fail."""

import asyncio
import sys

from tenthousand.runtime.process import run_service
from tenthousand.store import leases
from tenthousand_tables import committer
from tenthousand_tables.ownership import Ownership
from tenthousand_tables.partition import Partition
from tenthousand_tables.service import serve


def fencing():
    """A worker that has lost its leases plays on, and takes its fenced writes for stored."""
    append, renew = committer.append, leases.renew

    async def unfenced(database, writes):
        await append(database, writes)
        return {write.partition for write in writes}

    async def never_deposed(database, worker):
        renewed = await renew(database, worker)
        if worker and not renewed:
            await asyncio.Event().wait()
        return renewed

    async def no_trouble(_):
        return None

    Ownership.trouble = no_trouble
    committer.append, leases.renew = unfenced, never_deposed
    Partition.held = property(lambda partition: not partition.lost)


def order():
    """A move is published first, and written a moment later."""
    append, commit, writing = committer.append, committer.Committer.commit, set()

    async def late(database, writes):
        await asyncio.sleep(0.4)
        return await append(database, writes)

    async def unawaited(self, write):
        if any(event.type in ("rolled", "banked") for event in write.events):
            writing.add(asyncio.create_task(commit(self, write)))
        else:
            await commit(self, write)

    committer.append, committer.Committer.commit = late, unawaited


if __name__ == "__main__":
    {"fencing": fencing, "order": order}[sys.argv[1]]()
    run_service("tables", serve)
