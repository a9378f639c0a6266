"""Answers requests for the built-in bots' moves."""
