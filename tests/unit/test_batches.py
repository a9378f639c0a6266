import msgspec
from hypothesis import given
from hypothesis import strategies as st

from tenthousand.bus.messages import MAX_BATCH_BYTES, encode_batches


@given(st.lists(st.integers(0, 70_000), max_size=40))
def test_batches_hold_every_item_in_order_and_stay_small(sizes):
    items = [bytes([number]) * size for number, size in enumerate(sizes)]
    batches = list(encode_batches(items))
    assert [item for batch in batches for item in msgspec.msgpack.decode(batch)] == items
    assert all(len(batch) <= MAX_BATCH_BYTES for batch in batches)
