#!/bin/sh
# Print new passwords as KEY=value lines. They are hexadecimal, so a URL takes them as they are.
set -eu
for name in POSTGRES_PASSWORD NATS_PASSWORD ROUTE_PASSWORD GRAFANA_PASSWORD TENK_OPERATOR_TOKEN; do
    secret=$(od -An -N24 -tx1 /dev/urandom)
    echo "$name=$(echo "$secret" | tr -d ' \n')"
done
