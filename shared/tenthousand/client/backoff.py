"""Pauses between tries, which grow until one succeeds."""

import random

RECONNECT_S = 0.25
LONGEST_RECONNECT_S = 2


class Backoff:
    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._pause_s = RECONNECT_S

    def next_s(self) -> float:
        pause_s, self._pause_s = self._pause_s, min(2 * self._pause_s, LONGEST_RECONNECT_S)
        # Jitter stops all clients from reconnecting to a restarted gateway at once.
        return pause_s * random.uniform(0.75, 1.25)
