"""Limits that a service enforces, and that a command must know too."""

# The sockets and event streams that one gateway takes.
MAX_FOLLOWERS = 10_000
