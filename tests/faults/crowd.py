"""Clients that play on through anything, and write down all that they are told."""

import asyncio
import json
import random
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field

import httpx
from websockets.asyncio.client import connect
from websockets.exceptions import WebSocketException

from tenthousand.game.times import to_ms
from tenthousand.runtime.clock import system_clock
from tests.support.http import http_client
from tests.support.players import QUICK, sensible_move

SILENCE_S = 11
RETRY_S = 0.3
TURN_S = 6
LOST = (OSError, TimeoutError, WebSocketException, httpx.TransportError)


@dataclass
class Game:
    """One table, as its clients saw it."""

    request: dict
    people: int
    added_bots: int
    id: str = ""
    host: dict | None = None
    streams: list = field(default_factory=list)  # each client's events, in the order they came
    answers: dict = field(default_factory=lambda: defaultdict(list))  # HTTP's events, by command id
    accepted: dict = field(default_factory=dict)  # each command's guest and type, by its id
    surprises: list = field(default_factory=list)
    over: bool = False
    reconnections: list = field(default_factory=list)  # each as (guest, lost_ms, back_ms)


class Crowd:
    def __init__(self, gateways, seed, *, think_s):
        self.gateways, self.think_s = gateways, think_s
        self.games, self.tokens = [], []
        self.stopping, self.finished = False, asyncio.Event()
        self.longest_wait_s = 0
        self.unanswered_moves = {}  # each as (table, command, guest) by its id, the oldest first
        self._seed = seed
        limits = httpx.Limits(max_connections=None, max_keepalive_connections=8)
        self.http = http_client(trust_env=False, timeout=SILENCE_S, limits=limits)

    async def play(self, tables):
        """Keep this many tables going until `stopping`, and then finish their games."""
        async with self.http, asyncio.TaskGroup() as places:
            for place in range(tables):
                places.create_task(self._keep_playing(random.Random(f"{self._seed}:{place}")))
        self.finished.set()

    async def post(self, path, body, guest=None):
        headers = {"Authorization": f"Bearer {guest['token']}"} if guest else {}
        while True:
            with suppress(*LOST):
                url = f"{random.choice(self.gateways)}/v1/{path}"
                response = await self.http.post(url, json=body, headers=headers)
                if response.status_code != 503:
                    assert response.status_code < 500, response.text
                    return response.json()
            await asyncio.sleep(RETRY_S)

    async def _keep_playing(self, chance):
        await asyncio.sleep(chance.random() * 3)
        guests = [await self.post("guests", {"name": name}) for name in ("Ana", "Bo")]
        self.tokens += [guest["token"] for guest in guests]
        while not self.stopping:
            people = chance.choice((1, 2))
            rules = {**QUICK, "turn_seconds": chance.choice((0, 60, TURN_S))}
            request = {"preset": "classic", "id": f"{chance.getrandbits(64):x}", "rules": rules}
            request["bot_pace_ms"] = 300
            game = Game(request, people, chance.choice((2 - people, 1)), host=guests[0])
            game.id = (await self.post("tables", request, game.host))["id"]
            self.games.append(game)
            async with asyncio.TaskGroup() as clients:
                for guest in guests[:people]:
                    own = random.Random(chance.random())
                    clients.create_task(Player(self, game, guest, own).play())
                if chance.random() < 0.15:
                    clients.create_task(self._watch(game))
            game.over = True

    async def _watch(self, game):
        game.streams.append(seen := [])
        while True:
            url = f"{random.choice(self.gateways)}/v1/tables/{game.id}/stream"
            resume = {"Last-Event-ID": str(seen[-1]["seq"])} if seen else {}
            with suppress(*LOST):
                async with self.http.stream("GET", url, headers=resume) as response:
                    async for line in response.aiter_lines():
                        if line.startswith("data: "):
                            seen.append(json.loads(line.removeprefix("data: ")))
                            if seen[-1]["type"] in ("game_ended", "table_closed"):
                                return
            await asyncio.sleep(RETRY_S)


class Player:
    """Follows on a socket. Most commands go there too, and some over HTTP, twice."""

    def __init__(self, crowd, game, guest, chance):
        self._crowd, self._game, self._guest, self._chance = crowd, game, guest, chance
        self._seen, self._view = [], None
        self._command, self._since_s = None, 0
        self._lost_ms = None
        self._bots_to_add = game.added_bots if guest is game.host else 0
        self._dawdles = {}
        game.streams.append(self._seen)

    async def play(self):
        while self._command or not self._finished:
            url = f"{random.choice(self._crowd.gateways)}/v1/tables/{self._game.id}/socket"
            with suppress(*LOST):
                options = {"open_timeout": 3, "close_timeout": 0.1, "ping_interval": None}
                async with connect(url.replace("http", "ws"), proxy=None, **options) as socket:
                    await self._converse(socket)
            if self._seen and self._lost_ms is None:
                self._lost_ms = system_clock()
            await asyncio.sleep(RETRY_S)

    @property
    def _finished(self):
        return self._view is not None and self._view["phase"] in ("ended", "closed")

    async def _converse(self, socket):
        after = self._seen[-1]["seq"] if self._seen else 0
        await socket.send(
            json.dumps({"type": "hello", "token": self._guest["token"], "after": after})
        )
        if (greeting := await self._hear(socket))["type"] != "update":
            if greeting["code"] != "unavailable":
                self._game.surprises.append(f"A hello was refused: {greeting['detail']}")
                self._command, self._view = None, {"phase": "closed"}
            return
        if self._lost_ms is not None:
            # This is the service's time, since a busy machine delays the greeting on its way here.
            back_ms = to_ms(greeting["table"]["now"])
            self._game.reconnections.append((self._guest["id"], self._lost_ms, back_ms))
            self._lost_ms = None
        while self._command or not self._finished:
            if self._command is None and (command := self._choose()):
                if not self._crowd.stopping:
                    await asyncio.sleep(self._chance.random() * 2 * self._crowd.think_s)
                self._command = {**command, "id": f"{self._chance.getrandbits(64):x}"}
                self._since_s = time.monotonic()
                if "decision" in command:
                    move = (self._game.id, self._command, self._guest)
                    self._crowd.unanswered_moves[self._command["id"]] = move
                if self._chance.random() < 0.05:
                    await self._post_twice()
            if self._command is None:
                await self._hear(socket)
                continue
            await socket.send(json.dumps(self._command))
            while (frame := await self._hear(socket)).get("command") != self._command["id"]:
                pass
            self._answered(frame.get("code"))

    async def _hear(self, socket):
        async with asyncio.timeout(SILENCE_S):
            frame = json.loads(await socket.recv())
        if frame["type"] == "update":
            self._seen += frame["events"]
            self._view = frame["table"]
        return frame

    async def _post_twice(self):
        """The socket then sends it a third time, which brings this client up to date."""
        path = f"tables/{self._game.id}/commands"
        for _ in range(2):
            answer = await self._crowd.post(path, self._command, self._guest)
            if "events" in answer:
                self._game.answers[self._command["id"]].append(answer["events"])

    def _answered(self, refused_as):
        if refused_as == "unavailable":
            return
        command, self._command = self._command, None
        self._crowd.unanswered_moves.pop(command["id"], None)
        waited_s = time.monotonic() - self._since_s
        self._crowd.longest_wait_s = max(self._crowd.longest_wait_s, waited_s)
        if refused_as is None:
            self._game.accepted[command["id"]] = (self._guest["id"], command["type"])
            self._bots_to_add -= command["type"] == "add_bot"
        elif refused_as not in ("stale", "wrong_phase", "not_your_turn"):  # the clock came first
            self._game.surprises.append(f"{command} was refused as {refused_as}.")

    def _choose(self):
        view, game = self._view, self._game
        me = next((seat for seat in view["seats"] if seat["guest"] == self._guest["id"]), None)
        if me is None or me["stand_in"]:
            return {"type": "join"}
        if self._bots_to_add:
            return {"type": "add_bot", "bot": self._chance.choice(("easy", "medium", "expert"))}
        if view["phase"] == "lobby":
            everyone = sum(seat["bot"] is None for seat in view["seats"]) == game.people
            return {"type": "start"} if everyone and self._guest is game.host else None
        if view["phase"] == "briefing" and not me["ready"]:
            return {"type": "ready", "entropy": f"{self._chance.getrandbits(64):016x}"}
        if not view["turn"] or view["turn"]["seat"] != me["seat"]:
            return None
        # Some let the clock run out, so that deadlines fall inside outages.
        dawdles = self._dawdles.setdefault(view["turn"]["decision"], self._chance.random() < 0.15)
        if dawdles and view["rules"]["turn_seconds"] == TURN_S and not self._crowd.stopping:
            return None
        return sensible_move(view)
