"""The `tenk` command."""
