import asyncio
import inspect
import time

WAIT_TIMEOUT_S = 30


async def until(condition, timeout_s=WAIT_TIMEOUT_S):
    """Wait for a plain or async function to return a true value, and return it."""
    began_s = time.monotonic()
    while True:
        result = condition()
        if inspect.isawaitable(result):
            result = await result
        if result:
            return result
        waited_s = time.monotonic() - began_s
        assert waited_s < timeout_s, f"still waiting for {inspect.getsource(condition)}"
        # Polling takes CPU time from the work that is awaited, so a long wait polls less often.
        await asyncio.sleep(min(0.02 + waited_s / 10, 0.1))
