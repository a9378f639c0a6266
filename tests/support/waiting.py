import asyncio
import inspect
import time

PATIENCE_S = 30


async def until(condition, patience_s=PATIENCE_S):
    """Wait for a plain or async function to give something true, and give that."""
    give_up_s = time.monotonic() + patience_s
    while True:
        result = condition()
        if inspect.isawaitable(result):
            result = await result
        if result:
            return result
        assert time.monotonic() < give_up_s, f"still waiting for {inspect.getsource(condition)}"
        await asyncio.sleep(0.02)
