/** Keeps the screen on while others take their turns, where the browser allows it. @param {AbortSignal} signal */
export function stayAwake(signal) {
  const request = async () => {
    if (document.hidden) return;
    const lock = await navigator.wakeLock?.request("screen").catch(() => null);
    if (signal.aborted) lock?.release();
    else signal.addEventListener("abort", () => lock?.release());
  };
  document.addEventListener("visibilitychange", request, { signal });
  request();
}
