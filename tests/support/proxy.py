"""A loopback link to one of the test's own servers, which the test can cut."""

import asyncio
from contextlib import suppress
from urllib.parse import urlsplit


class Proxy:
    def __init__(self, url):
        self._target = urlsplit(url)
        self._writers = set()
        self._tasks = set()
        self.down = False
        self.refused_connections = 0
        # Cut the link just after the next message to the server that holds these bytes.
        self.cut_after = None
        # Or just before it.
        self.cut_before = None

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._join, "127.0.0.1", 0)
        login, at, _ = self._target.netloc.rpartition("@")
        port = self._server.sockets[0].getsockname()[1]
        self.url = self._target._replace(netloc=f"{login}{at}127.0.0.1:{port}").geturl()
        return self

    async def __aexit__(self, *_):
        self._server.close()
        self.cut()
        await asyncio.gather(*self._tasks)
        await self._server.wait_closed()

    def cut(self):
        self.down = True
        for writer in self._writers:
            writer.close()

    def restore(self):
        self.down = False

    async def _join(self, from_client, to_client):
        self._tasks.add(asyncio.current_task())
        try:
            from_server, to_server = await asyncio.open_connection(
                self._target.hostname, self._target.port
            )
        except OSError:
            to_client.close()
            return
        self._writers |= {to_client, to_server}
        if self.down:
            self.refused_connections += 1
            self.cut()
        await asyncio.gather(
            self._pump(from_client, to_server, back=to_client), self._pump(from_server, to_client)
        )
        self._writers -= {to_client, to_server}

    async def _pump(self, reader, writer, back=None):
        with suppress(OSError):
            while (data := await reader.read(65536)) and not writer.is_closing():
                if back and self.cut_before and self.cut_before in data:
                    self.cut_before = None
                    back.close()
                    break
                writer.write(await self._forward(data, reader) if back else data)
                if back and self.cut_after and self.cut_after in data:
                    self.cut_after = None
                    back.close()
                await writer.drain()
        writer.close()

    async def _forward(self, data, _from_client):
        """What the server gets in place of these bytes from the client."""
        return data
