"""Run `tenk` in a terminal of 80 by 24, and read its screen."""

import re
from contextlib import suppress

import pexpect
import pyte

from tests.support.up import TENK, user_environment
from tests.support.waiting import until


class Terminal:
    def __init__(self, home, *arguments, **variables):
        environment = user_environment(home, **variables)
        self._child = pexpect.spawn(TENK, list(arguments), env=environment, dimensions=(24, 80))
        self._child.delaybeforesend = None
        self._screen = pyte.Screen(80, 24)
        self._stream = pyte.ByteStream(self._screen)
        self._text = ""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._child.close(force=True)

    @property
    def text(self):
        with suppress(pexpect.TIMEOUT, pexpect.EOF):
            while True:
                self._stream.feed(self._child.read_nonblocking(65536, timeout=0))
        if self._screen.dirty:
            self._screen.dirty.clear()
            self._text = "\n".join(self._screen.display)
        return self._text

    def type(self, keys):
        self._child.send(keys)

    async def shows(self, pattern):
        try:
            return await until(lambda: re.search(pattern, self.text))
        except AssertionError:
            raise AssertionError(f"{pattern!r} is not on this screen:\n{self.text}") from None

    async def has_title(self, title):
        await until(lambda: self.text and self._screen.title == title)

    async def answer(self, question, keys):
        await self.shows(question)
        self.type(keys)

    async def exit_status(self):
        await until(lambda: self.text and not self._child.isalive())
        return self._child.exitstatus
