"""Postgres: the schema, its migrations, and reading a table."""
