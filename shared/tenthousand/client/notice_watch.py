"""Tell a program of the operators' notice once it is known, and at each change."""

from collections.abc import Callable

import msgspec

from tenthousand.game.notice import NO_NOTICE, Notice


class NoticeWatch:
    """After a hello the gateway sends a notice only if there is one, so silence can be a change."""

    def __init__(self, on_notice: Callable[[Notice], None] | None) -> None:
        self._on_notice = on_notice
        self._notice: Notice | None = None
        self._is_expected = False

    def expect(self) -> None:
        """Call this at each hello."""
        self._is_expected = True

    def read(self, frame: bytes) -> None:
        self._set(msgspec.json.decode(frame, type=Notice))

    def stop_expecting(self) -> None:
        """Call this at a frame that any notice would have come before."""
        if self._is_expected:
            self._set(NO_NOTICE)

    def _set(self, notice: Notice) -> None:
        before, self._notice, self._is_expected = self._notice, notice, False
        if notice != before and self._on_notice is not None:
            self._on_notice(notice)
