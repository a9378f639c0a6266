"""How the built-in bots play. Pure."""
