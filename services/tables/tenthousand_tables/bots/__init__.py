"""Ask bots for their moves."""
