"""Collect garbage in short steps, since every table waits while it is collected.

Left alone, Python makes a full pass whenever enough objects have been replaced. With thousands of
sockets that is several times a minute, for over a second each.
"""

import asyncio
import gc
import sys
import time
from itertools import count

BUSY_S = 0.3
IDLE_S = 1
QUICK_S = 0.0003  # a step that takes less had nothing to do
STEPS_A_CHECK = 8
WARY_STEPS = 20  # after garbage is found, none of these is left out
GROWTH = 1.5
NEVER = 2**30


async def keep_collecting() -> None:
    """Look at new objects often, and at all of them only once memory has really grown."""
    least_blocks = sys.getallocatedblocks()
    if not least_blocks:
        return  # another allocator is in use, so growth cannot be seen
    gc.set_threshold(50_000, 1, NEVER)
    wary_until, pause_s = 0, BUSY_S
    for step in count():
        is_check = step % STEPS_A_CHECK == 0
        if is_check or step < wary_until:
            began_s = time.thread_time()
            if gc.collect(1):
                wary_until = step + WARY_STEPS
            pause_s = IDLE_S if time.thread_time() - began_s < QUICK_S else BUSY_S
        else:
            gc.freeze()  # moves make no garbage, and looking took a tenth of a busy gateway's time
        await asyncio.sleep(pause_s)
        if is_check:
            least_blocks = min(least_blocks, blocks := sys.getallocatedblocks())
            if blocks > GROWTH * least_blocks:
                gc.unfreeze()
                gc.collect()
                least_blocks = sys.getallocatedblocks()
