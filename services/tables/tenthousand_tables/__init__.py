"""The only writer of events: it owns tables, decides, commits and relays."""
