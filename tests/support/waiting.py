import asyncio
import inspect
import time

PATIENCE_S = 30


async def until(condition, patience_s=PATIENCE_S):
    """Wait for a plain or async function to give something true, and give that."""
    began_s = time.monotonic()
    while True:
        result = condition()
        if inspect.isawaitable(result):
            result = await result
        if result:
            return result
        waited_s = time.monotonic() - began_s
        assert waited_s < patience_s, f"still waiting for {inspect.getsource(condition)}"
        # Asking takes processor time from whatever is awaited, so a long wait asks less often.
        await asyncio.sleep(min(0.02 + waited_s / 10, 0.1))
