"""Take a partition's requests from NATS. A subscriber is serial, so none is served in line."""

from collections.abc import Mapping

from nats.aio.client import Client
from nats.aio.msg import Msg

from tenthousand.bus import messages
from tenthousand.bus.connection import tell
from tenthousand.bus.messages import Answer, GuestCommand, Refused, Request
from tenthousand.bus.subjects import partition_of
from tenthousand.refusal import Refusal, unavailable
from tenthousand.runtime.logs import log, log_about
from tenthousand.store.database import StoreFailed
from tenthousand_tables.dealer import Dealer
from tenthousand_tables.metrics import REQUESTS
from tenthousand_tables.partition import Partition

MOST_REQUESTS_A_PARTITION = 512


class Reception:
    def __init__(self, dealer: Dealer, nats: Client, partitions: Mapping[int, Partition]) -> None:
        self._dealer = dealer
        self._nats = nats
        self._partitions = partitions

    async def receive(self, message: Msg) -> None:
        request = messages.request_decoder.decode(message.data)
        partition = self._partitions.get(partition_of(request.table))
        if partition is None or not partition.held:
            return  # silently: the new owner may be answering this same message
        if len(partition.requests) < MOST_REQUESTS_A_PARTITION:
            partition.requests.start(self._serve(partition, request, message.reply))
        else:
            REQUESTS.labels("unavailable").inc()
            await self._reply(message.reply, Refused(unavailable().problem))

    async def _serve(self, partition: Partition, request: Request, inbox: str) -> None:
        command = request.id if isinstance(request, GuestCommand) else None
        log_about(table=request.table, command=command)
        answer: Answer | None = Refused(unavailable().problem)
        try:
            answer = await self._dealer.serve(partition, request)
        except Refusal as refusal:
            answer = Refused(refusal.problem)
        except StoreFailed as failure:
            log.warning("table_not_read", error=str(failure))
        except Exception:
            log.exception("table_failed")
        outcome = answer.problem.code if isinstance(answer, Refused) else "ok"
        REQUESTS.labels(outcome).inc()
        log.debug("request_served", kind=type(request).__name__, outcome=outcome)
        await self._reply(inbox, answer)

    async def _reply(self, inbox: str, answer: Answer | None) -> None:
        if inbox and answer is not None:
            await tell(self._nats, inbox, messages.encode(answer))
