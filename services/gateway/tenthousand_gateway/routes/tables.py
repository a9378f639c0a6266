"""Opening, finding, reading and commanding tables."""

import secrets
from typing import Any

import msgspec
from litestar import Response, get, post
from litestar.params import FromPath
from msgspec import Raw

from tenthousand.bus.messages import GuestCommand, OpenLobby
from tenthousand.game.commands import Command, CommandId, parse_id
from tenthousand.game.events import Event
from tenthousand.game.identifiers import day_of_table
from tenthousand.game.opening import USUAL_PACE_MS, Setting
from tenthousand.game.view import View
from tenthousand.refusal import Refusal, parse
from tenthousand.rules.ruleset import PRESETS, RANGES, Rules, house_rules
from tenthousand.strategy.levels import LEVELS
from tenthousand_gateway.answers import json_response
from tenthousand_gateway.backend import Given
from tenthousand_gateway.inputs import HttpRequest, bearer_token, seq_from
from tenthousand_gateway.limits.addresses import address_of
from tenthousand_gateway.live.commands import pass_on
from tenthousand_gateway.metrics import COMMAND_SECONDS
from tenthousand_gateway.opening import Pace, open_counted, table_id_for
from tenthousand_gateway.records import checked_id
from tenthousand_gateway.specs.operation import AFTER, COMMAND_REFUSALS, Operation


class TableRequest(msgspec.Struct):
    """`rules` holds what differs from the preset. `bots` lists levels and outside bots' names."""

    preset: str
    id: CommandId | None = None
    rules: dict[str, Any] | None = None
    bots: tuple[str, ...] | None = None
    bot_pace_ms: Pace = USUAL_PACE_MS


class OfferedPreset(msgspec.Struct):
    rules: Rules
    most_seats: int
    most_people: int


class Presets(msgspec.Struct):
    """What a host may choose from: the presets, each rule's range, and the bots' levels."""

    presets: dict[str, OfferedPreset]
    ranges: dict[str, Any]
    bots: list[str]


class Accepted(msgspec.Struct):
    """A command's events, and the view. A repeated command gets its first attempt's events."""

    events: list[Event]
    table: View


class RevealedSeed(msgspec.Struct):
    """The last line of a daily game's export, once its day is revealed."""

    table: str
    seed: str


_table_request = msgspec.json.Decoder(TableRequest)


@get("/v1/presets", opt=Operation("List the presets, rules and bot levels").opt)
async def presets() -> Presets:
    offered = {
        name: OfferedPreset(preset.rules, preset.most_seats, preset.most_people)
        for name, preset in PRESETS.items()
    }
    return Presets(offered, RANGES, list(LEVELS))


@post(
    "/v1/tables",
    opt=Operation(
        "Open a table",
        "The caller is host, in seat 0. A guest who repeats an `id` gets the same table.",
        caller="guest",
        takes=TableRequest,
        gives=View,
    ).opt,
)
async def open_table(request: HttpRequest, backend: Given) -> Response[bytes]:
    token = bearer_token(request)
    host = await backend.guests.identify(token)
    asked = parse(_table_request, await request.body())
    rules, pace_ms = house_rules(asked.preset, asked.rules or {}), asked.bot_pace_ms
    table, setting = table_id_for("table", token, asked.id), Setting(asked.preset, rules, pace_ms)
    return await open_counted(
        request, backend, OpenLobby(table, setting, host.id, asked.bots or ())
    )


@get("/v1/tables/{table:str}", opt=Operation("Look at a table", gives=View).opt)
async def view_table(table: FromPath[str], backend: Given) -> Response[bytes]:
    return json_response((await backend.records.whole_table(table)).view)


@get("/v1/codes/{code:str}", opt=Operation("Find a table by its join code", gives=View).opt)
async def find_table(request: HttpRequest, code: FromPath[str], backend: Given) -> Response[bytes]:
    """Only wrong codes count, but past the limit a right one is refused in just the same way."""
    guesses, address = backend.rate_limits.wrong_codes, address_of(request)
    guesses.check(address)
    try:
        table = await backend.records.table_with_code(code)
    except Refusal:
        guesses.spend(address)
        raise
    guesses.check(address)  # again, or a hit would stand out among guesses sent all at once
    return json_response((await backend.records.whole_table(table)).view)


@post(
    "/v1/tables/{table:str}/commands",
    status_code=200,
    opt=Operation(
        "Send a command",
        "Give it an `id`, and it is safe to send again: it takes effect at most once.",
        caller="guest",
        takes=Command,
        gives=Accepted,
        refuses=COMMAND_REFUSALS,
    ).opt,
)
async def send_command(
    request: HttpRequest, table: FromPath[str], backend: Given
) -> Response[bytes]:
    with COMMAND_SECONDS.time():
        guest = await backend.guests.identify(bearer_token(request))
        backend.rate_limits.http_commands.spend(guest.id)
        body = await request.body()
        # The gateway repeats a request that goes unanswered, so every command needs an id.
        command_id = parse_id(body) or secrets.token_hex(12)
        command = GuestCommand(checked_id(table), guest.id, command_id, body)
        update = await pass_on(command, address_of(request), backend)
    answer = {"events": [Raw(line) for line in update.events], "table": Raw(update.view)}
    return json_response(msgspec.json.encode(answer))


@get(
    "/v1/tables/{table:str}/events",
    opt=Operation(
        "Read a table's log",
        "JSON Lines, one event a line. With no `after` it is the export.",
        query=AFTER,
        gives=(Event, RevealedSeed),
        media_type="application/x-ndjson",
    ).opt,
)
async def read_log(request: HttpRequest, table: FromPath[str], backend: Given) -> Response[bytes]:
    after, day = request.query_params.get("after"), day_of_table(table)
    lines = await backend.records.log(table, seq_from(after, "after"))
    if after is None and day is not None and (seed := (await backend.daily.day(day)).seed):
        lines.append(msgspec.json.encode(RevealedSeed(table, seed)))
    return Response(b"".join(line + b"\n" for line in lines), media_type="application/x-ndjson")
