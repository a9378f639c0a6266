"""The AsyncAPI document: the socket, server-sent events, and the public NATS subjects."""

from collections.abc import Iterable, Iterator, Mapping
from importlib.metadata import version
from typing import Any, Literal, NamedTuple, get_args

from msgspec import Struct, to_builtins
from msgspec.structs import astuple, replace

from tenthousand.bus import bot_frames, streams, subjects
from tenthousand.bus.bots import ANSWER_MS, BotRefused, BotRequest, BotSignature, late
from tenthousand.game import frames as f
from tenthousand.game import many_table_frames as many
from tenthousand.game.commands import Command, Move, Roll
from tenthousand.game.daily_news import DayOpened, DayRevealed
from tenthousand.game.events import Event
from tenthousand.refusal import Code
from tenthousand.rules.dice import commitment
from tenthousand.strategy.levels import medium, move_of
from tenthousand_gateway import limits
from tenthousand_gateway.problems import DICE_REFUSALS
from tenthousand_gateway.specs.examples import DAY, NOTICE, SEED, examples
from tenthousand_gateway.specs.schema_examples import with_examples
from tenthousand_gateway.specs.schemas import JSON, Json, Schemas, ref

_DESCRIPTION = """\
How to follow and play Ten Thousand, a dice game, without polling. `send` and `receive` are the \
service's side. `/openapi.json` describes HTTP.

The API only grows, so ignore fields, events and frames that you do not know. On a socket or a \
stream each event arrives once, in order and with no gap. After two missed heartbeats, reconnect \
with the last `seq` that you have as `after`."""

_PARAMETERS = {
    "table": "A table's id.",
    "type": "The event's `type`.",
    "name": "An outside bot's name. The built-in levels' names are reserved.",
}
_EVENTS = [kind.__name__ for kind in get_args(Event)]
_COMMANDS = [kind.__name__ for kind in get_args(Command)]
_FRAMES = [kind.__name__ for kind in get_args(f.Frame)]
_SOCKET_FRAMES = [kind.__name__ for kind in get_args(many.SocketFrame)]
_BOT_CODES = ("late", "invalid", "too_large", "stale", *DICE_REFUSALS)

_Message = tuple[str, Json]  # a name, and its payload and examples


class _Channel(NamedTuple):
    server: str
    address: str | None
    description: str


class _Operation(NamedTuple):
    action: Literal["send", "receive"]
    channel: str
    summary: str
    messages: list[str]
    reply: tuple[str, list[str]] | None = None  # a channel, and its messages


_CHANNELS = {
    "socket": _Channel(
        "websocket",
        "/v1/tables/{table}/socket",
        f"Say hello within {limits.HELLO_TIMEOUT_S} s, then send commands, each with an `id`. "
        "A refused hello closes the socket with 1008, or with 1013 if it is worth trying again. "
        "1012 means that the gateway is stopping or cannot go on, so reconnect.",
    ),
    "many_tables": _Channel(
        "websocket",
        "/v1/socket",
        f"After its hello, a client follows up to {limits.MAX_TABLES_PER_SOCKET} tables, and sends "
        "commands to any table, each with an `id` and a `table_id`. It closes as a table's socket "
        "does, but a refusal about one table leaves it open.",
    ),
    "bot_socket": _Channel(
        "websocket",
        "/v1/bots/socket",
        "For an outside bot. After its hello, it answers each request once, within "
        f"{ANSWER_MS / 1000:g} s. A request with no answer at half that time is sent again with a "
        "new `id`, and the first answer counts. The socket closes as a table's does, and with 1008 "
        "when the token is revoked. Any other refusal leaves it open.",
    ),
    "stream": _Channel(
        "http",
        "/v1/tables/{table}/stream",
        "Server-sent events with no `event:` name, one event as `data` and its `seq` as `id`. "
        "`/openapi.json` has the request and its refusals.",
    ),
    "frames": _Channel(
        "http",
        "/v1/tables/{table}/frames",
        "Server-sent events with one of the socket's frames as `data`, for a network that blocks "
        "WebSockets. `/openapi.json` has the request, and the route that takes commands.",
    ),
    "events": _Channel(
        "nats",
        subjects.event("{table}", "{type}"),
        "Each event as it is in the log, except a daily table's. The JetStream stream "
        f"`{streams.EVENTS}` keeps them. Delivery is at least once: accept only a table's next "
        "`seq`, and you see each once and in order.",
    ),
    "day_opened": _Channel(
        "nats", subjects.DAY_OPENED, f"At least once a day, kept by `{streams.DAILY_NEWS}`."
    ),
    "day_revealed": _Channel(
        "nats", subjects.DAY_REVEALED, f"At least once a day, kept by `{streams.DAILY_NEWS}`."
    ),
    "bot": _Channel(
        "nats",
        subjects.bot("{name}"),
        f"Subscribe in the queue group `{{name}}`, and reply within {ANSWER_MS / 1000:g} s. A "
        "request with no answer at half that time is sent again, and the first reply counts.",
    ),
    "bot_reply": _Channel("nats", None, "The request's own reply subject."),
    "bot_refused": _Channel(
        "nats", subjects.bot_refused("{name}"), "The table played Medium's move instead."
    ),
}
_ANSWER = ("socket", ["UpdateFrame", "RefusedFrame"])
_TABLE_ANSWER = ("many_tables", ["TableUpdateFrame", "TableRefusedFrame"])
_HELLO_ANSWER = ("many_tables", ["TableHeartbeatFrame", "TableRefusedFrame"])
_BOT_HELLO_ANSWER = ("bot_socket", ["BotHeartbeatFrame", "RefusedFrame"])
_BOT_ANSWER = ("bot_socket", ["BotRollAnswer", "BotBankAnswer"])
_BOT_NEWS = ["BotHeartbeatFrame", "BotFallbackFrame", "RefusedFrame"]
_OPERATIONS = {
    "hear_hello": _Operation("receive", "socket", "Begin to follow a table", ["Hello"], _ANSWER),
    "take_command": _Operation("receive", "socket", "Obey a command", _COMMANDS, _ANSWER),
    "send_frame": _Operation("send", "socket", "Keep a client up to date", _FRAMES),
    "hear_socket_hello": _Operation(
        "receive", "many_tables", "Begin a socket for many tables", ["SocketHello"], _HELLO_ANSWER
    ),
    "follow": _Operation("receive", "many_tables", "Follow a table", ["Follow"], _TABLE_ANSWER),
    "unfollow": _Operation("receive", "many_tables", "Stop following a table", ["Unfollow"]),
    "take_table_command": _Operation(
        "receive", "many_tables", "Obey a command", ["TableCommand"], _TABLE_ANSWER
    ),
    "send_socket_frame": _Operation(
        "send", "many_tables", "Keep a client up to date with many tables", _SOCKET_FRAMES
    ),
    "hear_bot_hello": _Operation(
        "receive", "bot_socket", "Begin to play as a bot", ["BotHello"], _BOT_HELLO_ANSWER
    ),
    "ask_bot_on_socket": _Operation(
        "send", "bot_socket", "Ask a bot to move", ["BotRequestFrame"], _BOT_ANSWER
    ),
    "send_bot_frame": _Operation("send", "bot_socket", "Keep a bot informed", _BOT_NEWS),
    "stream_event": _Operation("send", "stream", "Stream a table's events", _EVENTS),
    "stream_frame": _Operation("send", "frames", "Stream the socket's frames", _FRAMES),
    "publish_event": _Operation("send", "events", "Publish every table's events", _EVENTS),
    "open_day": _Operation("send", "day_opened", "Commit to a day's seed", ["DayOpened"]),
    "reveal_day": _Operation("send", "day_revealed", "Reveal a day's seed", ["DayRevealed"]),
    "ask_bot": _Operation(
        "send", "bot", "Ask a bot to move", ["BotRequest"], ("bot_reply", ["BotRoll", "BotBank"])
    ),
    "refuse_bot": _Operation("send", "bot_refused", "Say why a reply failed", ["BotRefused"]),
}


def describe(base_path: str = "") -> Json:
    schemas = Schemas(
        requests=[
            *(f.Hello, many.SocketHello, many.Follow, many.Unfollow, Command),
            *(BotSignature, bot_frames.BotHello),
        ],
        responses=[
            *(f.Frame, many.SocketFrame, DayOpened, DayRevealed, BotRequest, BotRefused),
            *(
                bot_frames.BotHeartbeatFrame,
                bot_frames.BotRequestFrame,
                bot_frames.BotFallbackFrame,
            ),
        ],
    )
    events = [_of(kind.__struct_config__.tag, examples().events[kind]) for kind in get_args(Event)]
    messages = {
        name: {"name": name, "description": schemas.components[name]["description"]} | message
        for name, message in [*events, *_socket(), *_many_tables(), *_daily_news(), *_bots(schemas)]
    }
    messages["TableCommand"] = _table_command(schemas)
    for kind in get_args(Move):
        messages[f"Bot{kind.__name__}Answer"] = _bot_answer(messages[f"Bot{kind.__name__}"])
    unions = {"unions": [ref("Event"), ref("Command"), ref("Frame"), ref("SocketFrame")]}
    pathname = {"pathname": base_path} if base_path else {}
    return {
        "asyncapi": "3.0.0",
        "info": {
            "title": "Ten Thousand",
            "version": version("tenthousand"),
            "description": _DESCRIPTION,
        },
        "defaultContentType": JSON,
        "servers": {
            "websocket": _server("ws", "127.0.0.1:10000", "The gateway. Behind TLS, use `wss`.")
            | pathname,
            "http": _server("http", "127.0.0.1:10000", "The gateway. Behind TLS, use `https`.")
            | pathname,
            "nats": _server("nats", "127.0.0.1:4222", "An operator issues a reader or bot a user.")
            | {"security": [{"type": "userPassword"}]},
        },
        "channels": {name: _channel(name, channel) for name, channel in _CHANNELS.items()},
        "operations": {name: _operation(operation) for name, operation in _OPERATIONS.items()},
        "components": {
            "messages": messages,
            "schemas": with_examples(schemas.used_by(messages | unions), messages),
        },
    }


def _server(protocol: str, default_host: str, description: str) -> Json:
    variables = {"host": {"default": default_host}}
    return {
        "host": "{host}",
        "protocol": protocol,
        "description": description,
        "variables": variables,
    }


def _channel(name: str, channel: _Channel) -> Json:
    used = [(each.channel, each.messages) for each in _OPERATIONS.values()]
    used += [each.reply for each in _OPERATIONS.values() if each.reply]
    return {
        "address": channel.address,
        "description": channel.description,
        "servers": [{"$ref": f"#/servers/{channel.server}"}],
        "parameters": {
            parameter: {"description": about}
            for parameter, about in _PARAMETERS.items()
            if f"{{{parameter}}}" in (channel.address or "")
        },
        "messages": {
            message: {"$ref": f"#/components/messages/{message}"}
            for place, messages in used
            if place == name
            for message in messages
        },
    }


def _operation(operation: _Operation) -> Json:
    described: Json = {"action": operation.action, "summary": operation.summary}
    described |= _message_refs(operation.channel, operation.messages)
    return described | ({"reply": _message_refs(*operation.reply)} if operation.reply else {})


def _message_refs(channel: str, messages: Iterable[str]) -> Json:
    return {
        "channel": {"$ref": f"#/channels/{channel}"},
        "messages": [{"$ref": f"#/channels/{channel}/messages/{name}"} for name in messages],
    }


def _message(name: str, shown: Mapping[str, Any], **narrowed: Json) -> _Message:
    """`narrowed` names fields that this message must have, and what they may hold."""
    payload = ref(name)
    if narrowed:
        payload = {"allOf": [payload, {"properties": narrowed, "required": list(narrowed)}]}
    listed = [{"name": title, "payload": to_builtins(each)} for title, each in shown.items()]
    return name, {"payload": payload, "examples": listed}


def _of(title: str, example: Struct, **narrowed: Json) -> _Message:
    return _message(type(example).__name__, {title: example}, **narrowed)


def _socket() -> Iterator[_Message]:
    yield _of("hello", f.Hello("hello", "TOKEN", 0))
    for kind in get_args(Command):
        tag, command = kind.__struct_config__.tag, examples().commands[kind]
        yield _of(tag, replace(command, id=f"{tag}-1"), id={"type": "string"})
    events, view = examples().updates[Roll]
    yield _of("update", f.UpdateFrame(events, view, "roll-1"))
    refusals = {
        code: f.RefusedFrame.of(examples().problems[code], _refused_command(code))
        for code in get_args(Code)
    }
    yield _message("RefusedFrame", refusals, code={"enum": list(refusals)})
    yield _of("heartbeat", f.HeartbeatFrame(view.seq))
    yield _of("notice", f.NoticeFrame(NOTICE, closed=True))
    yield _of("presence", f.PresenceFrame([seat.seat for seat in view.seats if seat.guest]))


def _many_tables() -> Iterator[_Message]:
    (events, view), problem = examples().updates[Roll], examples().problems["not_found"]
    table = view.id
    yield _of("hello", many.SocketHello("hello", "TOKEN"))
    yield _of("follow", many.Follow(table, after=0))
    yield _of("unfollow", many.Unfollow(table))
    yield _of("update", many.TableUpdateFrame(events, view, None, table_id=table))
    refused = many.TableRefusedFrame(None, problem.code, problem.detail, table_id=table)
    yield _of("refused", refused, code={"enum": list(get_args(Code))})
    yield _of("heartbeat", many.TableHeartbeatFrame(view.seq, table_id=table))
    yield _of("presence", many.TablePresenceFrame([0, 1], table_id=table))
    yield _of("notice", many.SocketNoticeFrame(NOTICE, closed=True, table_id=None))
    yield _of("seated", many.SeatedFrame(table))
    yield _of("your_turn", many.YourTurnFrame(table))


def _table_command(schemas: Schemas) -> Json:
    def with_table(command: Json) -> Json:
        fields = command["properties"] | {"id": {"type": "string"}, "table_id": {"type": "string"}}
        required = [*command["required"], "id", "table_id"]
        return {"type": "object", "properties": fields, "required": required}

    _, view = examples().updates[Roll]
    roll = to_builtins(examples().commands[Roll]) | {"id": "roll-1", "table_id": view.id}
    return {
        "name": "TableCommand",
        "description": "A command for any table. The guest need not follow it.",
        "payload": {"oneOf": [with_table(schemas.components[name]) for name in _COMMANDS]},
        "examples": [{"name": "roll", "payload": roll}],
    }


def _refused_command(code: str) -> str | None:
    before_any_command = ("unauthenticated", "sealed", "not_found", "too_large")
    return None if code in before_any_command else "command-1"


def _daily_news() -> Iterator[_Message]:
    yield _of("opened", DayOpened(DAY, commitment(SEED)))
    yield _of("revealed", DayRevealed(DAY, commitment(SEED), SEED.hex()))


def _bots(schemas: Schemas) -> Iterator[_Message]:
    views = [view for view in examples().views_for_bots if view.turn and view.turn.dice]
    yield _of("hello", bot_frames.BotHello("hello", "TOKEN"))
    yield _of("heartbeat", bot_frames.BotHeartbeatFrame("careful"))
    yield _of("request", BotRequest(views[0]))
    yield _of("request", bot_frames.BotRequestFrame("1", views[0]))
    moves = [move_of(medium, view) for view in views]
    for kind in get_args(Move):
        move = next(move for move in moves if isinstance(move, kind))
        signed = to_builtins(move) | to_builtins(BotSignature("1.0"))
        yield _message(schemas.add_signed(kind), {signed["type"]: signed})
    refusals = {
        problem.code: BotRefused(views[0].id, moves[0].decision, problem.code, problem.detail)
        for problem in (late(), examples().problems["not_on_show"])
    }
    yield _message("BotRefused", refusals, code={"enum": list(_BOT_CODES)})
    fallback = bot_frames.BotFallbackFrame(*astuple(refusals["late"]))
    yield _of("late", fallback, code={"enum": list(_BOT_CODES)})


def _bot_answer(reply: Json) -> Json:
    """On the socket, a bot's reply also has its request's `id`."""
    shown = {each["name"]: each["payload"] | {"id": "1"} for each in reply["examples"]}
    _, message = _message(reply["name"], shown, id={"type": "string"})
    about = "A bot's move, with the `id` of the request that it answers."
    return {"name": f"{reply['name']}Answer", "description": about} | message
