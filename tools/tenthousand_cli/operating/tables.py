"""`tenk admin` for tables and guests. Only a table's owner changes it."""

import sys

import msgspec
from msgspec import Struct
from sqlalchemy import select

from tenthousand.bus.messages import Intervene, ReadNames
from tenthousand.bus.owners import ask_owner
from tenthousand.bus.subjects import partition_of
from tenthousand.game.events import SeatTaken, decode_event
from tenthousand.game.evolve import fold
from tenthousand.game.identifiers import TABLE_ID, read_code
from tenthousand.game.interventions import Action, check_reason
from tenthousand.game.times import optional_text, to_text
from tenthousand.game.view import View, name_for, view_of
from tenthousand.refusal import no_such_table
from tenthousand.runtime.clock import system_clock
from tenthousand.runtime.fault import Fault
from tenthousand.store.condition import is_stuck
from tenthousand.store.database import Database
from tenthousand.store.reading import read_names
from tenthousand.store.schema import games, leases, wake_ups
from tenthousand_cli.audit.transcript import in_words
from tenthousand_cli.connections import operators_nats
from tenthousand_cli.output import print_json, printable
from tenthousand_cli.terminal.words import faces, name_of, tell
from tenthousand_gateway.guests import Guest, Guests
from tenthousand_gateway.listings import Listings
from tenthousand_gateway.records import Records

LAST_EVENTS = 8


class Listed(Struct):
    id: str
    code: str | None
    mode: str
    phase: str
    stuck: bool
    opened_at: str
    players: list[str | None]


async def list_tables(
    database: Database, *, phase: str | None, stuck: bool, limit: int, as_json: bool
) -> None:
    stuck_now = is_stuck(system_clock())
    query = select(games, stuck_now.label("stuck"))
    query = query.where(games.c.phase == phase if phase else games.c.finished_ms.is_(None))
    query = query.where(stuck_now) if stuck else query
    rows = await database.run(query.order_by(games.c.opened_ms.desc()).limit(limit + 1))
    names = await read_names(database, {guest for row in rows for guest in row.guests})
    tables = [
        Listed(
            *(row.table_id, row.code, row.mode, row.phase, row.stuck, to_text(row.opened_ms)),
            players=[name_for(seat["guest"], seat["bot"], names) for seat in row.seats],
        )
        for row in rows[:limit]
    ]
    if as_json:
        print_json(tables)
    elif not tables:
        print("There are none.")
    else:
        for each in tables:
            players = printable(", ".join(name or "(erased)" for name in each.players))
            state = "STUCK" if each.stuck else each.phase
            print(f"{each.id}  {each.code or '-':6}  {state:8}  {each.opened_at[:16]}  {players}")
    if len(rows) > limit:
        print(f"These are the newest {limit:,}. --limit shows more.", file=sys.stderr)


async def show_table(database: Database, typed: str, *, as_json: bool) -> None:
    table = await _find(database, typed)
    lines, state, names = await Records(database, system_clock).stored(table)
    view, partition = view_of(state, names, system_clock()), partition_of(table)
    worker = select(leases.c.worker).where(leases.c.partition == partition).scalar_subquery()
    due = select(wake_ups.c.due_ms).where(wake_ups.c.table_id == table).scalar_subquery()
    ((owner, wake_ms),) = await database.run(select(worker, due))
    last = lines[-LAST_EVENTS:]
    if as_json:
        facts = {"partition": partition, "worker": owner, "wakes_at": optional_text(wake_ms)}
        print_json({"table": view, **facts, "last_events": [msgspec.Raw(line) for line in last]})
        return
    print(f"Table {table}, code {view.code or 'none'}: {view.mode}, {view.preset}, {view.phase}")
    wakes = optional_text(wake_ms) or "never"
    print(f"Partition {partition}, worker {owner or 'none'}, wakes {wakes}")
    for seat in view.seats:
        who = f"guest {seat.guest}" if seat.guest else "bot"
        away = ", with a stand-in" if seat.stand_in else ""
        print(f"  {seat.total:>6,}  {name_of(view, seat.seat)} ({who}{away})")
    if turn := view.turn:
        dice = faces(turn.dice) or "no dice yet"
        print(f"{name_of(view, turn.seat)} to move: {dice}, {turn.at_stake:,} at stake")
    log = [decode_event(line) for line in lines]
    sitters = await read_names(database, (e.guest for e in log if isinstance(e, SeatTaken)))
    for event in log[-LAST_EVENTS:]:
        then = view_of(fold(log[: event.seq]), sitters, system_clock())
        print(f"  {event.seq:>4}  {event.at}  {tell(event, then) or in_words(event, then)}")


async def intervene(database: Database, typed: str, action: Action, reason: str) -> None:
    check_reason(reason)
    table = await _find(database, typed)
    async with operators_nats() as nats:
        update = await ask_owner(nats, Intervene(table, action, reason))
    phase = msgspec.json.decode(update.view, type=View).phase
    print(f"Table {table} is {'now' if update.events else 'already'} {phase}.")


async def erase_name(database: Database, guest: str) -> None:
    if not TABLE_ID.fullmatch(guest) or not await read_names(database, [guest]):
        raise Fault(f"There is no guest {guest!r}. `tenk admin show` gives a table's guests' ids.")
    await Guests(database, system_clock).forget_name(Guest(guest, ""))
    if tables := await Listings(database, system_clock).tables_on_show(guest):
        async with operators_nats() as nats:
            for table in tables:
                await ask_owner(nats, ReadNames(table))
    print(f"The name of guest {guest} is erased.")


async def _find(database: Database, typed: str) -> str:
    records = Records(database, system_clock)
    if read_code(typed):
        return await records.table_with_code(typed)
    if not await records.last_seq(typed):
        raise no_such_table()
    return typed
