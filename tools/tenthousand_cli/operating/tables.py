"""Print tables for `tenk admin`."""

import msgspec

from tenthousand.app.operations import TableDetails, TableRow
from tenthousand_cli.audit.transcript import in_words
from tenthousand_cli.output import print_json, printable
from tenthousand_cli.terminal.words import faces, name_of, tell


def print_tables(tables: list[TableRow], *, as_json: bool) -> None:
    if as_json:
        print_json(tables)
    elif not tables:
        print("There are none.")
    else:
        for each in tables:
            players = printable(", ".join(name or "(erased)" for name in each.players))
            state = "STUCK" if each.stuck else each.phase
            print(f"{each.id}  {each.code or '-':6}  {state:8}  {each.opened_at[:16]}  {players}")


def print_details(details: TableDetails, *, as_json: bool) -> None:
    view, partition, worker, wakes_at, last_events = details
    if as_json:
        lines = [msgspec.Raw(past.line) for past in last_events]
        owner = {"partition": partition, "worker": worker, "wakes_at": wakes_at}
        print_json({"table": view, **owner, "last_events": lines})
        return
    print(f"Table {view.id}, code {view.code or 'none'}: {view.mode}, {view.preset}, {view.phase}")
    print(f"Partition {partition}, worker {worker or 'none'}, wakes {wakes_at or 'never'}")
    for seat in view.seats:
        who = f"guest {seat.guest}" if seat.guest else "bot"
        away = ", with a stand-in" if seat.stand_in else ""
        print(f"  {seat.total:>6,}  {printable(seat.label)} ({who}{away})")
    if turn := view.turn:
        dice = faces(turn.dice) or "no dice yet"
        print(f"{name_of(view, turn.seat)} to move: {dice}, {turn.at_stake:,} at stake")
    for _, event, then in last_events:
        print(f"  {event.seq:>4}  {event.at}  {tell(event, then) or in_words(event, then)}")
