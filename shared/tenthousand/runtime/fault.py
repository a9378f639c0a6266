"""Trouble that whoever runs a command can mend."""


class Fault(Exception):
    """Its text is one line that names the cause. The command prints it without a traceback."""
