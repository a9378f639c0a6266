"""Which of a failed connection's errors is reported."""

import pytest
from nats.errors import Error as NatsError
from nats.errors import UnexpectedEOF

from tenthousand.bus.connection import ConnectionMonitor
from tenthousand.runtime.fault import Fault

REFUSAL = NatsError("nats: 'Authorization Violation'")


@pytest.mark.parametrize(
    ("errors", "cause"),
    [
        ([REFUSAL, ConnectionResetError("reset")], "Authorization Violation"),
        ([BrokenPipeError("pipe"), REFUSAL, UnexpectedEOF()], "Authorization Violation"),
        ([ConnectionResetError("reset")], "reset"),
        ([REFUSAL, ConnectionRefusedError("nobody listens")], "nobody listens"),
    ],
)
async def test_a_dropped_connection_does_not_hide_the_reason_of_an_earlier_try(errors, cause):
    monitor = ConnectionMonitor("test")

    async def connecting():
        for error in errors:
            await monitor.options()["error_cb"](error)
        raise TimeoutError

    with pytest.raises(Fault, match=cause):
        await monitor.establish(connecting())
