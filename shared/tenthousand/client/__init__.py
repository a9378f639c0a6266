"""A client of the gateway."""
