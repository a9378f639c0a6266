import pytest

from tenthousand.bus.messages import Update
from tenthousand_gateway.live.fan_out import MAX_QUEUED, FanOut, Follower


def lines(first, last):
    return [b"%d" % seq for seq in range(first, last + 1)]


def update(first, seq):
    return Update("table", seq, lines(first, seq), b"view %d" % seq)


class StoredEvents:
    def __init__(self):
        self.reads = 0

    async def events(self, _, first, last):
        self.reads += 1
        return lines(first, last)

    async def last_seqs(self, tables):
        return dict.fromkeys(tables, self.last_seq)

    async def replay(self, _):
        self.reads += 1
        return update(1, self.last_seq)


@pytest.mark.parametrize(
    ("first", "seq", "reads"),
    [
        pytest.param(6, 7, 0, id="the next"),
        pytest.param(4, 7, 0, id="an overlap"),
        pytest.param(4, 5, 0, id="a repeat"),
        pytest.param(2, 3, 0, id="a latecomer"),
        pytest.param(7, 8, 1, id="a gap"),
        pytest.param(6, 5, 0, id="no events with the same view"),
        pytest.param(10, 9, 1, id="no events with a newer view"),
    ],
)
async def test_a_follower_at_event_5_is_sent_each_later_event_once(first, seq, reads):
    store, reached = StoredEvents(), max(seq, 5)
    follower = Follower("table", store)
    follower.seq, follower.view = 5, b"view 5"
    assert await follower.advance(update(first, seq)) == lines(6, reached)
    assert (follower.seq, follower.view, store.reads) == (reached, b"view %d" % reached, reads)


async def test_a_slow_follower_loses_its_oldest_updates_and_no_event():
    follower, last, sent = Follower("table", StoredEvents()), 3 * MAX_QUEUED, []
    for seq in range(1, last + 1):
        follower.offer(update(seq, seq))
    for _ in range(MAX_QUEUED):
        sent += await follower.advance(await follower.next_update())
    assert sent == lines(1, last)


async def test_without_nats_every_sweep_repairs_a_table_that_has_moved_on():
    store = StoredEvents()
    fan_out = FanOut(store)
    with fan_out.follow("table") as follower:
        follower.seq = 1
        for store.last_seq in (2, 3, 4):
            await fan_out.sweep()
            assert store.reads == store.last_seq - 1
            await follower.advance(await follower.next_update())
        assert follower.seq == 4


async def test_a_follower_is_not_offered_the_update_that_answers_its_own_command():
    follower = Follower("table", StoredEvents())
    follower.pending_command = ("ana", "a")
    own, others = (Update("table", 1, [], b"", guest, "a") for guest in ("ana", "bo"))
    for each in (own, others):
        follower.offer(each)
    assert await follower.next_update() is others
