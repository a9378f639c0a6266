"""WebSockets and server-sent events: how a table's updates reach its followers."""
