from litestar.enums import ScopeType
from litestar.types import ASGIApp, Message, Receive, Scope, Send
from prometheus_client import Counter, Gauge, Histogram

from tenthousand.refusal import PASSING
from tenthousand.runtime.metrics import LATENCY_BUCKETS_S

NO_ROUTE = "none"

HTTP_REQUESTS = Counter("tenk_http_requests_total", "HTTP answers begun", ["route", "status"])
COMMAND_SECONDS = Histogram(
    "tenk_command_seconds", "A command's time at the gateway", buckets=LATENCY_BUCKETS_S
)
CONNECTIONS = Gauge("tenk_connections", "Open sockets and streams", ["kind"])
REFUSALS = Counter("tenk_refusals_total", "Refusals, by HTTP or on a socket", ["code"])
SLOW_CLIENTS = Counter("tenk_slow_clients_total", "Clients cut off for not reading")

# Start these series at zero, or Prometheus's rate() would miss the first increase.
for code in PASSING:
    REFUSALS.labels(code)
for kind in ("socket", "stream"):
    CONNECTIONS.labels(kind)


def counting_answers(app: ASGIApp) -> ASGIApp:
    """This wraps the whole app, so that it also counts requests that match no route."""

    async def counted(scope: Scope, receive: Receive, send: Send) -> None:
        async def count_and_send(message: Message) -> None:
            if message["type"] == "http.response.start":
                HTTP_REQUESTS.labels(scope.get("path_template", NO_ROUTE), message["status"]).inc()
            await send(message)

        await app(scope, receive, count_and_send if scope["type"] == ScopeType.HTTP else send)

    return counted
