"""Verify a log, and test whether its dice are fair. Pure."""
