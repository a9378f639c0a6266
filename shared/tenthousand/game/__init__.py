"""Commands, events, state and the view of one table. Pure."""
