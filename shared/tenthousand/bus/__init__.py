"""NATS: subjects, streams, messages and connecting."""
