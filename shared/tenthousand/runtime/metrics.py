"""The metrics that every service has. Each has more in a `metrics.py` of its own."""

from prometheus_client import Counter, Gauge, Histogram, disable_created_metrics

disable_created_metrics()  # type: ignore[no-untyped-call]

LATENCY_BUCKETS_S = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5)

READY = Gauge("tenk_ready", "1 if this process passes its readiness check", ["service"])
NATS_ERRORS = Counter("tenk_nats_errors_total", "Errors that the NATS client reported")
STORE_FAILURES = Counter("tenk_store_failures_total", "Statements that failed at Postgres")
HANDLER_SECONDS = Histogram(
    "tenk_handler_seconds", "The time to handle a NATS message", ["kind"], buckets=LATENCY_BUCKETS_S
)
