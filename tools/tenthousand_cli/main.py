"""The `tenk` command. Each subcommand imports what it needs, so that none pays for the others."""

import importlib.metadata
import sys
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import App, Group, Parameter, validators

from tenthousand.refusal import Refusal
from tenthousand.runtime.fault import Fault

app = App(
    name="tenk",
    version=lambda: importlib.metadata.version("tenthousand"),
    help="Ten Thousand (Farkle): run the service, play at a table, or watch one.",
    default_parameter=Parameter(negative=()),
)
PLAYING = Group("Playing", sort_key=0)
RUNNING = Group("Running", sort_key=1)
SERVICES = Group("One service, on servers that you run", sort_key=2)

Port = Annotated[int, Parameter(validator=validators.Number(gte=1, lte=65_535))]
Url = Annotated[str | None, Parameter(env_var="TENK_URL")]


@app.command(group=RUNNING)
def up(*, data: Path | None = None, port: Port = 10_000, lan: bool = False) -> None:
    """Run everything on this machine, with its own Postgres and NATS. Ctrl-C stops it.

    Parameters
    ----------
    data
        The folder for games, logs and settings. By default, one in your user data folder.
    port
        The gateway's port.
    lan
        Open the gateway, and nothing else, to the local network.
    """
    from tenthousand_cli.stack.up import run_stack

    run_stack(data, port=port, lan=lan)


@app.command(group=RUNNING)
async def migrate() -> None:
    """Create or upgrade the schema and the streams, at TENK_DATABASE_URL and TENK_NATS_URL."""
    from tenthousand.runtime.logs import configure_logs
    from tenthousand.runtime.settings import read_settings
    from tenthousand_cli.migration import migrate_all

    configure_logs("error")
    await migrate_all(read_settings())
    print("The schema and the streams are up to date.")


@app.command(group=PLAYING)
async def play(
    code: str | None = None,
    /,
    *,
    name: str | None = None,
    bots: str | None = None,
    friends: bool = False,
    preset: Literal["classic", "solo"] | None = None,
    rule: list[str] | None = None,
    pace_ms: int | None = None,
    url: Url = None,
) -> None:
    """Play in the terminal. With no options, it asks what you would like.

    Parameters
    ----------
    code
        The join code, or the id, of a table to sit down at.
    name
        Your name at the table. It is remembered.
    bots
        Open a table with these bots, such as `easy,medium`.
    friends
        Open a table and wait for people to join by its code.
    preset
        The rules of a new table. By default, `classic`.
    rule
        A house rule for a new table, such as `target=5000`. It can be repeated.
    pace_ms
        The pause before each bot move, from 0 to 5000. By default, 1200.
    url
        The gateway. By default, the `tenk up` on this machine.
    """
    from tenthousand_cli.terminal.play import play_game
    from tenthousand_cli.terminal.seating import Wishes

    await play_game(url, Wishes(code, name, bots, friends, preset, rule or [], pace_ms))


@app.command(group=PLAYING)
async def watch(table: str, /, *, json: bool = False, url: Url = None) -> None:
    """Follow a table from its first event to the end of its game.

    Parameters
    ----------
    table
        A join code or a table's id.
    json
        Print the events as JSON Lines.
    url
        The gateway. By default, the `tenk up` on this machine.
    """
    from tenthousand_cli.terminal.watch import watch_table

    await watch_table(url, table, as_json=json)


def _add_service(name: str, summary: str) -> None:
    def run() -> None:
        from tenthousand.runtime.process import run_service

        run_service(name, importlib.import_module(f"tenthousand_{name}.service").serve)

    app.command(run, name=name, help=summary, group=SERVICES)


_add_service("gateway", "Serve HTTP, WebSockets and server-sent events at TENK_HOST and TENK_PORT.")
_add_service("tables", "Own a share of the tables: decide, commit and relay their events.")
_add_service("bots", "Answer requests for the built-in bots' moves.")
_add_service("scheduler", "Fire turn and briefing deadlines.")


def main() -> None:
    try:
        app()
    except (Fault, Refusal) as trouble:
        sys.exit(f"tenk: {trouble}")
