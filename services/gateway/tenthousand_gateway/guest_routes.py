"""Becoming a guest, and ceasing to be one."""

import secrets

import msgspec
from litestar import delete, get, patch, post

from tenthousand.bus.messages import GuestCommand, ReadNames
from tenthousand.bus.owners import ask_owner
from tenthousand.game.commands import Leave
from tenthousand.game.listings import Tables
from tenthousand.refusal import Refusal, parse
from tenthousand_gateway.addresses import address_of
from tenthousand_gateway.backend import Given
from tenthousand_gateway.guests import Guest, checked_name
from tenthousand_gateway.inputs import HttpRequest, bearer_token, page_from
from tenthousand_gateway.openapi import PAGE, takes


class GuestRequest(msgspec.Struct):
    name: str


class NewGuest(msgspec.Struct):
    id: str
    name: str
    token: str


_guest_request = msgspec.json.Decoder(GuestRequest)
_LEAVE = msgspec.json.encode(Leave())
_RUNNING = {None: None, "running": True, "past": False}


@post("/v1/guests", opt=takes(GuestRequest))
async def create_guest(request: HttpRequest, backend: Given) -> NewGuest:
    name = checked_name(parse(_guest_request, await request.body()).name)
    backend.allowances.guests.spend(address_of(request))
    guest, token = await backend.guests.create(name)
    return NewGuest(guest.id, guest.name, token)


@get("/v1/guests/me")
async def who_am_i(request: HttpRequest, backend: Given) -> Guest:
    return await backend.guests.identify(bearer_token(request))


@patch("/v1/guests/me", opt=takes(GuestRequest))
async def rename_guest(request: HttpRequest, backend: Given) -> Guest:
    guest = await backend.guests.identify(bearer_token(request))
    name = checked_name(parse(_guest_request, await request.body()).name)
    backend.allowances.renames.spend(address_of(request))
    guest = await backend.guests.rename(guest, name)
    for table in await backend.listings.tables_on_show(guest.id):
        await ask_owner(backend.nats, ReadNames(table))
    return guest


@delete("/v1/guests/me")
async def erase_guest(request: HttpRequest, backend: Given) -> None:
    """The token goes last, so that a request that fails halfway can be repeated."""
    guest = await backend.guests.identify(bearer_token(request))
    await backend.tickets.cancel(guest.id)
    await backend.guests.forget_name(guest)
    for table in await backend.listings.tables_on_show(guest.id):
        await ask_owner(backend.nats, ReadNames(table))
        try:
            leave = GuestCommand(table, guest.id, secrets.token_hex(12), _LEAVE)
            await ask_owner(backend.nats, leave)
        except Refusal as refusal:
            if refusal.code != "not_seated":  # as they are not if the host was quicker
                raise
    await backend.guests.erase(guest)


@get("/v1/guests/me/tables", opt=takes(query=("status", *PAGE)))
async def my_tables(request: HttpRequest, backend: Given) -> Tables:
    guest = await backend.guests.identify(bearer_token(request))
    status = request.query_params.get("status")
    if status not in _RUNNING:
        raise Refusal("invalid", "`status` must be running or past.")
    return await backend.listings.tables_of(guest.id, page_from(request), running=_RUNNING[status])
