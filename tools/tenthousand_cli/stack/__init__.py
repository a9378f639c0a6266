"""A private stack on one machine: its programs, servers and processes."""
