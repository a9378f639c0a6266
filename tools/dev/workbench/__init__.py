"""What the checks need, and the service does not: browsers, npm's packages, promtool, Caddy."""
