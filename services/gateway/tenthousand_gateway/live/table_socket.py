"""One table's WebSocket."""

import asyncio

import msgspec

from tenthousand.game.frames import Hello
from tenthousand.refusal import Refusal, parse
from tenthousand_gateway.live.services import Live
from tenthousand_gateway.live.socket_session import SentCommand, run_session, send_refusal
from tenthousand_gateway.live.websocket import Socket, SocketClient, id_in, no_id

_hello = msgspec.json.Decoder(Hello)


async def serve_table_socket(socket: Socket, table: str, live: Live) -> None:
    client = _TableClient(socket, live)
    await client.serve(
        lambda hello: run_session(client, parse(_hello, hello), client.address, table, live)
    )


class _TableClient(SocketClient):
    async def receive(self) -> SentCommand | None:
        while (frame := await self.read()) is not None:
            command_id = None
            try:
                try:
                    command_id = id_in(frame)
                finally:  # a frame that is not a command counts too
                    self.count_frame()
                if command_id is None:
                    raise no_id()
                return SentCommand(command_id, frame, self._live.queues.play.slots.address_slot)
            except Refusal as refusal:
                await send_refusal(self, refusal.problem, command_id)
                await asyncio.sleep(0)  # nothing above waits, so a flood would block the event loop
        return None
