"""An outside bot on a gateway's socket, written from the API's description alone."""

import asyncio
import json
from contextlib import asynccontextmanager

from websockets.asyncio.client import connect

from tenthousand.runtime.tasks import background
from tests.support.players import ok, sensible_move
from tests.support.waiting import WAIT_TIMEOUT_S, until


class BotSocket:
    def __init__(self, connection):
        self.connection = connection
        self.frames, self.sent = [], []

    async def send(self, **frame):
        self.sent.append(frame)
        await self.connection.send(json.dumps(frame))

    async def receive(self):
        self.frames.append(frame := json.loads(await self.connection.recv()))
        return frame

    async def next(self, kind):
        async with asyncio.timeout(WAIT_TIMEOUT_S):
            while (frame := await self.receive())["type"] != kind:
                pass
        return frame

    def of_type(self, kind):
        return [frame for frame in self.frames if frame["type"] == kind]

    def playing(self, choose=sensible_move):
        async def answer_all():
            while True:
                request = await self.next("request")
                await self.send(id=request["id"], **choose(request["table"]))

        return background(answer_all())

    async def close_code(self):
        async with asyncio.timeout(WAIT_TIMEOUT_S):
            await self.connection.wait_closed()
        return self.connection.close_code


@asynccontextmanager
async def bot_socket(stack, token, *, port=None, accepted=True, **options):
    url = f"ws://127.0.0.1:{port or stack.port}/v1/bots/socket"
    async with connect(url, **{"max_queue": None, **options}) as connection:
        bot = BotSocket(connection)
        await bot.send(type="hello", token=token)
        assert (await bot.receive())["type"] == ("heartbeat" if accepted else "refused")
        yield bot


async def lists_outside_bots(api, wanted):
    """Wait until `GET /v1/bots` has just these, as `{name: online}`. Gives its answer."""

    async def listed():
        answer = ok(await api.http.get("/v1/bots"))
        outside = {bot["name"]: bot["online"] for bot in answer["bots"] if not bot["built_in"]}
        return outside == wanted and answer

    return await until(listed)
