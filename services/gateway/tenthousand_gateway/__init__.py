"""HTTP, WebSocket and server-sent events: the way in for every client."""
