"""Take requests from NATS. A subscriber is serial, so none is served in line."""

from collections.abc import Mapping

from nats.aio.msg import Msg

from tenthousand.bus import messages
from tenthousand.bus.messages import Answer, GuestCommand, Refused, Request
from tenthousand.bus.parcels import Parcels
from tenthousand.bus.subjects import partition_of
from tenthousand.refusal import Refusal, unavailable
from tenthousand.runtime.logs import debugging, log, log_about
from tenthousand.store.database import StoreFailed
from tenthousand_tables.dealer import Dealer
from tenthousand_tables.metrics import requests_answered
from tenthousand_tables.partition import Partition

MOST_REQUESTS_A_PARTITION = 512

_UNAVAILABLE = Refused(unavailable().problem)


class Reception:
    def __init__(
        self, dealer: Dealer, answers: Parcels, partitions: Mapping[int, Partition]
    ) -> None:
        self._dealer = dealer
        self._answers = answers
        self._partitions = partitions

    async def receive_for_a_partition(self, message: Msg) -> None:
        for number, request in messages.requests_decoder.decode(message.data):
            # No word otherwise: the new owner may be answering this same message.
            self._take(request, message.reply, number)

    async def receive_for_this_worker(self, message: Msg) -> None:
        if not message.data:
            return  # NATS says that an answer's gateway has gone
        for number, request in messages.requests_decoder.decode(message.data):
            if not self._take(request, message.reply, number):
                self._answers.post(message.reply, (number, _UNAVAILABLE))

    def _take(self, request: Request, inbox: str, number: int) -> bool:
        """False if its table is not this worker's."""
        partition = self._partitions.get(partition_of(request.table))
        if partition is None or partition.leaving or not partition.held:
            return False
        if len(partition.requests) < MOST_REQUESTS_A_PARTITION:
            partition.requests.start(self._serve(partition, request, inbox, number))
        else:
            self._reply(inbox, number, _UNAVAILABLE)
        return True

    async def _serve(self, partition: Partition, request: Request, inbox: str, number: int) -> None:
        command = request.id if isinstance(request, GuestCommand) else None
        log_about(table=request.table, command=command)
        answer: Answer | None = _UNAVAILABLE
        try:
            answer = await self._dealer.serve(partition, request)
        except Refusal as refusal:
            answer = Refused(refusal.problem)
        except StoreFailed as failure:
            log.warning("table_not_read", error=str(failure))
        except Exception:
            log.exception("table_failed")
        outcome = self._reply(inbox, number, answer)
        if debugging():
            log.debug("request_served", kind=type(request).__name__, outcome=outcome)

    def _reply(self, inbox: str, number: int, answer: Answer | None) -> str:
        outcome = answer.problem.code if isinstance(answer, Refused) else "ok"
        requests_answered(outcome).inc()
        if inbox and answer is not None:
            self._answers.post(inbox, (number, answer))
        return outcome
