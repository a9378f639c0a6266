"""Share the partitions among the live workers. Each worker works out its own part."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from tenthousand.store.leases import Lease


class Plan(NamedTuple):
    hand_over: list[int]  # partitions in use, to finish the work of and stop using
    release: list[int]  # leases to free for other workers
    claim: list[Lease]


def plan_for(
    worker: str, workers: Collection[str], leases: Sequence[Lease], in_use: Sequence[int]
) -> Plan:
    """The steps toward this worker's share. No two shares differ by more than one."""
    ranked = sorted({worker, *workers})
    size, remainder = divmod(len(leases), len(ranked))
    share = size + (ranked.index(worker) < remainder)
    kept, hand_over = in_use[:share], list(in_use[share:])
    # A lease in this worker's name that is not in use was given up after a commit in doubt.
    unused = [lease for lease in leases if lease.worker == worker and lease.partition not in in_use]
    free = [lease for lease in leases if lease.worker is None]
    room = share - len(kept)
    release = hand_over + [lease.partition for lease in unused[room:]]
    return Plan(hand_over, release, (unused + free)[:room])
