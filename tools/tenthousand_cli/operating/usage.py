"""Subcommands of `tenk admin`."""

from cyclopts import App


def add_commands(admin: App) -> None:
    pass
