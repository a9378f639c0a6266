"""Becoming a guest."""

import msgspec
from litestar import get, post

from tenthousand.bus.messages import Guest
from tenthousand.refusal import parse
from tenthousand_gateway.backend import Given
from tenthousand_gateway.inputs import HttpRequest, bearer_token


class GuestRequest(msgspec.Struct):
    name: str


class NewGuest(msgspec.Struct):
    id: str
    name: str
    token: str


_guest_request = msgspec.json.Decoder(GuestRequest)


@post("/v1/guests")
async def create_guest(request: HttpRequest, backend: Given) -> NewGuest:
    guest, token = await backend.guests.create(parse(_guest_request, await request.body()).name)
    return NewGuest(guest.id, guest.name, token)


@get("/v1/guests/me")
async def who_am_i(request: HttpRequest, backend: Given) -> Guest:
    return await backend.guests.identify(bearer_token(request))
