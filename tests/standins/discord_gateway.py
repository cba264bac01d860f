"""The gateway of the Discord stand-in: sessions, sequence numbers, and replay on resuming."""

import asyncio

from aiohttp import WSMsgType, web

from tests.standins import discord_shapes as shapes


class Gateway:
    def __init__(self, discord):
        self.discord = discord
        self.intent_allowed = True
        self.intents = self.identifies = self.resumes = 0
        self.events = []  # of the present session; an event's sequence number is its place, from 1
        self.replay_again = 0  # events that the client has seen, and gets once more on resuming
        self._socket = self._transport = None
        self._sending = asyncio.Lock()

    async def dispatch(self, name, data):
        async with self._sending:
            await self._dispatch(name, data)

    async def drop(self):
        """As a network would, with no closing handshake."""
        self._socket = None
        self._transport.abort()

    async def serve(self, request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"op": 10, "d": {"heartbeat_interval": 41_250}})
        async for frame in socket:
            if frame.type is not WSMsgType.TEXT:
                continue
            op, data = frame.json()["op"], frame.json()["d"]
            if op == 1:
                await socket.send_json({"op": 11})
            elif op in (2, 6) and data["token"] != self.discord.token:
                await socket.close(code=4004)
            elif op == 2 and data["intents"] & shapes.MESSAGE_CONTENT and not self.intent_allowed:
                await socket.close(code=4014)
            elif op in (2, 6):
                async with self._sending:
                    self._socket, self._transport = socket, request.transport
                    await (self._identify if op == 2 else self._resume)(data)
        if self._socket is socket:
            self._socket = None
        return socket

    async def _identify(self, data):
        self.identifies += 1
        self.intents, self.events = data["intents"], []
        servers = (shapes.SERVER, shapes.OTHER_SERVER)
        ready = {
            "user": shapes.user(shapes.BOT),
            "guilds": [{"id": str(server), "unavailable": True} for server in servers],
            "session_id": f"session{self.identifies}",
            "resume_gateway_url": f"ws://127.0.0.1:{self.discord.port}/",
        }
        await self._dispatch("READY", ready)
        for server in servers:
            await self._dispatch("GUILD_CREATE", shapes.guild(server, list(self.discord.threads.values())))

    async def _resume(self, data):
        if data["session_id"] != f"session{self.identifies}":
            await self._socket.send_json({"op": 9, "d": False})
            return
        for event in self.events[data["seq"] - self.replay_again :]:
            await self._socket.send_json(event)
        await self._dispatch("RESUMED", {})
        self.resumes += 1

    async def _dispatch(self, name, data):
        self.events.append({"op": 0, "t": name, "s": len(self.events) + 1, "d": data})
        if self._socket is not None and not self._socket.closed:
            await self._socket.send_json(self.events[-1])
