/** Keeps the screen on while others take their turns, where the browser allows it. @param {AbortSignal} signal */
export function stayAwake(signal) {
  /** @type {WakeLockSentinel | null | undefined} */
  let lock = null;
  let asking = false;
  const request = async () => {
    if (document.hidden || asking || (lock && !lock.released)) return;
    asking = true;
    lock = await navigator.wakeLock?.request("screen").catch(() => null);
    asking = false;
    if (signal.aborted) lock?.release();
  };
  document.addEventListener("visibilitychange", request, { signal });
  // Safari grants the lock only just after a tap.
  addEventListener("pointerup", request, { signal });
  signal.addEventListener("abort", () => lock?.release());
  request();
}
