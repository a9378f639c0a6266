import pytest

from tenthousand.bus.messages import Update
from tenthousand_gateway.live.follower import Follower


def lines(first, last):
    return [b"%d" % seq for seq in range(first, last + 1)]


class RecordsUpTo12:
    async def whole_table(self, _):
        return Update(1, lines(1, 12), 12, b"view 12")


@pytest.mark.parametrize(
    ("first", "last", "seq", "sent"),
    [
        pytest.param(6, 7, 7, (6, 7), id="the next"),
        pytest.param(4, 7, 7, (6, 7), id="an overlap"),
        pytest.param(4, 5, 5, (6, 5), id="a repeat"),
        pytest.param(2, 3, 3, (6, 5), id="a latecomer"),
        pytest.param(7, 8, 8, (6, 12), id="a gap"),
        pytest.param(6, 7, 9, (6, 12), id="old events with a newer view"),
        pytest.param(10, 9, 9, (6, 12), id="no events with a newer view"),
    ],
)
async def test_a_follower_at_event_5_is_sent_each_later_event_once(first, last, seq, sent):
    follower = Follower("table", RecordsUpTo12())
    follower.seq, follower.view = 5, b"view 5"
    update = Update(first, lines(first, last), seq, b"view %d" % seq)
    assert await follower.advance(update) == lines(*sent)
    assert (follower.seq, follower.view) == (sent[1], b"view %d" % sent[1])
