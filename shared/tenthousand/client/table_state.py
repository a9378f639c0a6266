"""What outlasts a connection to a table: the place in its log, and the unanswered commands."""

import msgspec

from tenthousand.client.news import Update, known_events
from tenthousand.client.sending import with_id
from tenthousand.game.commands import LARGEST_COMMAND, Command, parse_id
from tenthousand.game.identifiers import TABLE_ID
from tenthousand.game.view import View
from tenthousand.refusal import Problem, Refusal


class Frame(msgspec.Struct):
    """Any frame from the gateway, even of a type that this release does not know."""

    type: str
    table_id: str | None = None
    command: str | None = None
    events: list[msgspec.Raw] = []
    table: View | None = None
    seats: list[int] = []
    claim_host_from: str | None = None


class _Hashed(msgspec.Struct):
    hash: str


class TableState:
    def __init__(self, table: str) -> None:
        if not TABLE_ID.fullmatch(table):
            raise Refusal("not_found", f"There is no table with the id {table!r}.")
        self.unanswered: dict[str | None, bytes] = {}  # frames by id, the oldest first
        self.start_from(0, None)

    def start_from(self, after: int | None, after_hash: str | None) -> None:
        """With None for `after`, the first update sets the place."""
        self.after, self.after_hash = after, after_hash
        self._has_followed = False

    def add_command(self, command: Command, **address: str) -> bytes:
        """The command's frame, with the `address` fields added. It is kept until it is answered."""
        command = with_id(command)
        frame = encode_checked(msgspec.to_builtins(command) | address)
        self.unanswered[command.id] = frame
        return frame

    def advance(self, events: list[msgspec.Raw], view: View) -> Update:
        self.after, self._has_followed = view.seq, True
        lines = [bytes(line) for line in events]
        if lines:
            self.after_hash = msgspec.json.decode(lines[-1], type=_Hashed).hash
        return Update(lines, known_events(lines), view)

    def rewind_if_restored(self, problem: Problem) -> bool:
        """A place that the server itself gave is `invalid` only after a restore from a backup."""
        is_restored = problem.code == "invalid" and self._has_followed
        if is_restored:
            self.start_from(0, None)
        return is_restored


def encode_checked(request: object) -> bytes:
    """The gateway's refusal of a bad id or size has no id, so the request would wait for ever."""
    parse_id(frame := msgspec.json.encode(request))
    if len(frame) > LARGEST_COMMAND:
        raise Refusal("too_large", f"A command is at most {LARGEST_COMMAND} bytes.")
    return frame
