"""What the checks need, and the service does not: Chromium, npm's packages, promtool, Caddy."""
