"""Copy committed events from Postgres to JetStream."""
