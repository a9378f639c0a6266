"""One table's share of a socket for many tables: which frame to send next, and what a frame means.

A channel waits for the answer to one request before it sends the next. So commands keep their order
through any refusal, and a command is sent again only when the first try is known to be over.

Each `follow` has a new id. Until the update with that id arrives, the table's frames belong to an
earlier `follow` or answer a lone command, and their events are not passed on.
"""

import asyncio
import secrets
from collections.abc import Callable

import msgspec

from tenthousand.client.backoff import Backoff
from tenthousand.client.news import Answered, Disconnected, Dropped, Present, TableNews
from tenthousand.client.sending import pause_s
from tenthousand.client.table_state import Frame, TableState, encode_checked
from tenthousand.game.commands import Command
from tenthousand.game.many_table_frames import Follow, Unfollow
from tenthousand.game.view import View
from tenthousand.refusal import PASSING, Problem, parse

_follow = msgspec.json.Decoder(Follow)


class TableChannel:
    def __init__(self, table: str, write: Callable[[bytes], None]) -> None:
        """`write` may drop a frame while there is no socket, since `restart` follows."""
        self._table = table
        self._write = write
        self._state = TableState(table)
        self._is_wanted = False  # whether the program follows the table
        self._is_present = True
        self._follow_id: str | None = None  # of the latest `follow` on this socket
        self._is_live = False  # whether that `follow` has been accepted, and still holds
        self._awaited: str | None = None  # the id of the request in flight
        self._owes_unfollow = False  # whether the gateway may still be following the table
        self._backoff = Backoff()
        self._pause: asyncio.TimerHandle | None = None

    @property
    def is_waiting(self) -> bool:
        return bool(self._state.unanswered)

    @property
    def is_idle(self) -> bool:
        return not (self._is_wanted or self._owes_unfollow or self.is_waiting)

    def follow(self, after: int | None, after_hash: str | None, *, present: bool) -> None:
        # Bad arguments are refused here, to the caller, before they replace the table's place.
        parse(_follow, encode_checked(Follow(self._table, after, after_hash, _new_id(), present)))
        self._state.start_from(after, after_hash)
        self._is_wanted, self._is_present = True, present
        self._is_live, self._follow_id, self._awaited = False, None, None
        self._send_next()

    def unfollow(self) -> None:
        """This waits for nothing, so that it makes room for the program's next `follow`."""
        self._is_wanted = self._is_live = False
        self._send_unfollow()

    def send(self, command: Command) -> None:
        self._state.add_command(command, table_id=self._table)
        self._send_next()

    def restart(self) -> None:
        """Call this on a new socket, where the gateway knows nothing of this table."""
        self._is_live = self._owes_unfollow = False
        self._follow_id = self._awaited = None
        self._end_pause()

    def read(self, frame: Frame, raw: bytes) -> TableNews | None:
        news = None
        if frame.command == self._awaited:
            self._awaited = None
        if frame.type == "update" and frame.table is not None:
            news = self._read_update(frame, frame.table)
        elif frame.type == "refused":
            news = self._read_refusal(frame.command, msgspec.json.decode(raw, type=Problem))
        elif frame.type == "presence" and self._is_live:
            news = TableNews(self._table, Present(frame.seats, frame.claim_host_from))
        self._send_next()
        return news

    def _read_update(self, frame: Frame, view: View) -> TableNews | None:
        answers = frame.command if self._state.unanswered.pop(frame.command, None) else None
        if self._is_latest_follow(frame.command):
            self._is_live = self._is_wanted
        if self._is_live or answers:
            self._backoff.reset()
        if self._is_live:
            return TableNews(self._table, self._state.advance(frame.events, view), answers)
        return TableNews(self._table, Answered(view), answers) if answers else None

    def _read_refusal(self, request: str | None, problem: Problem) -> TableNews | None:
        if problem.code in PASSING:
            self._start_pause(max(pause_s(problem.retry_after_ms), self._backoff.next_s()))
        if self._is_latest_follow(request):
            return self._lose_follow(problem)
        if problem.code not in PASSING and request in self._state.unanswered:
            del self._state.unanswered[request]
            return TableNews(self._table, problem, request)
        return None

    def _lose_follow(self, problem: Problem) -> TableNews | None:
        """The gateway may also have dropped a command in flight, so none is awaited."""
        self._is_live, self._follow_id, self._awaited = False, None, None
        if not self._is_wanted:
            return None
        if problem.code in PASSING or self._state.rewind_if_restored(problem):
            return TableNews(self._table, Disconnected())
        self._is_wanted = False
        return TableNews(self._table, Dropped(problem))

    def _is_latest_follow(self, request: str | None) -> bool:
        return request is not None and request == self._follow_id

    def _send_next(self) -> None:
        if self._pause is not None:
            return
        self._send_unfollow()
        if self._awaited is not None:
            return
        state = self._state
        if self._is_wanted and not self._is_live:
            self._awaited = self._follow_id = follow_id = _new_id()
            self._owes_unfollow = True
            follow = Follow(self._table, state.after, state.after_hash, follow_id, self._is_present)
            self._write(msgspec.json.encode(follow))
        elif state.unanswered:
            self._awaited, frame = next(iter(state.unanswered.items()))
            self._write(frame)

    def _send_unfollow(self) -> None:
        if self._owes_unfollow and not self._is_wanted:
            self._owes_unfollow = False
            self._write(msgspec.json.encode(Unfollow(self._table)))

    def _start_pause(self, seconds: float) -> None:
        self._pause = self._pause or asyncio.get_running_loop().call_later(seconds, self._end_pause)

    def _end_pause(self) -> None:
        if self._pause is not None:
            self._pause.cancel()
        self._pause = None
        self._send_next()


def _new_id() -> str:
    return secrets.token_hex(8)
