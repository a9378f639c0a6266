"""Workers that each follow `plan_for` end up with even shares."""

import random
from collections import Counter

import pytest

from tenthousand.bus.owners import PARTITIONS
from tenthousand.store.leases import Lease
from tenthousand_tables.ownership.shares import Plan, plan_for


def settle(workers, holders, shuffle):
    """Let the workers take turns, twice each: once to release, and once to claim."""
    for _ in range(2):
        shuffle(workers)
        for worker in workers:
            leases = [Lease(number, 0, holder) for number, holder in enumerate(holders)]
            in_use = [lease.partition for lease in leases if lease.worker == worker]
            plan = plan_for(worker, workers, leases, in_use)
            for number in plan.release:
                holders[number] = None
            for lease in plan.claim:
                assert holders[lease.partition] is None
                holders[lease.partition] = worker
    return Counter(holders)


@pytest.mark.parametrize("count", [1, 2, 3, 9, 33, 64, 70])
def test_from_any_start_all_is_held_and_shares_differ_by_at_most_one(count):
    chance, workers = random.Random(count), [f"worker {number}" for number in range(count)]
    for _ in range(10):
        holders = chance.choices([None, *workers[: chance.randint(0, count)]], k=PARTITIONS)
        held = settle(workers, holders, chance.shuffle)
        shares = [held[worker] for worker in workers]
        assert sum(shares) == PARTITIONS
        assert max(shares) - min(shares) <= 1
        before = list(holders)
        settle(workers, holders, chance.shuffle)
        assert holders == before


def test_a_lease_in_doubt_is_taken_again_before_a_free_one_or_else_released():
    leases = [Lease(0, 1, None), Lease(1, 1, "a"), Lease(2, 1, "a"), Lease(3, 1, "a")]
    assert plan_for("a", ["a", "b"], leases, in_use=[1]) == Plan([], [3], [leases[2]])
