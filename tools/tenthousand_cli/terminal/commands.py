"""The commands for playing and watching. Each imports what it needs."""

from tenthousand_cli.options import Preset, Url


async def play(
    code: str | None = None,
    /,
    *,
    name: str | None = None,
    bots: str | None = None,
    friends: bool = False,
    find: bool = False,
    today: bool = False,
    practice: str | None = None,
    rematch: bool = False,
    preset: Preset | None = None,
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
        Open a table with these bots, such as `easy,expert`. `hard`, `medium` and the name of a
        running `tenk bot` will do too.
    friends
        Open a table and wait for people to join by its code.
    find
        Find a game with whoever else is looking, or with bots after 20 s.
    today
        Play Today's game, which has the same dice for everyone.
    practice
        Play the dice of an earlier day, such as 2026-03-01, unranked.
    rematch
        With the code of a game that has ended: play again, with the same seats and rules.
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
    from tenthousand_cli.terminal.seating import PlayOptions

    table = (code, name, bots, friends, preset, tuple(rule or ()), pace_ms)
    await play_game(url, PlayOptions(*table, find, today, practice, rematch))


async def daily(day: str | None = None, /, *, json: bool = False, url: Url = None) -> None:
    """Show the ranking of Today's game, and your streak.

    Parameters
    ----------
    day
        An earlier day, such as 2026-03-01.
    json
        Print the day, its ranking and your history as JSON.
    url
        The gateway. By default, the `tenk up` on this machine.
    """
    from tenthousand_cli.terminal.daily import show_day

    await show_day(url, day, as_json=json)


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


async def review(table: str, /, *, json: bool = False, url: Url = None) -> None:
    """Show what luck and what error decided a game that has ended.

    Parameters
    ----------
    table
        A join code or a table's id.
    json
        Print the whole review, with every decision and the win chances after every event.
    url
        The gateway. By default, the `tenk up` on this machine.
    """
    from tenthousand_cli.terminal.review import review_table

    await review_table(url, table, as_json=json)
