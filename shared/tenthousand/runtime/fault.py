"""An error that whoever runs a command can fix."""


class Fault(Exception):
    """Its text is one line that names the cause. The command prints it without a traceback."""
