"""Becoming a guest, and ceasing to be one."""

import secrets
from typing import Literal

import msgspec
from litestar import delete, get, patch, post

from tenthousand.bus.messages import GuestCommand, ReadNames
from tenthousand.bus.owners import ask_owner
from tenthousand.game.commands import Leave
from tenthousand.game.listings import Tables
from tenthousand.refusal import Refusal, parse
from tenthousand_gateway.backend import Given
from tenthousand_gateway.guests import Guest, checked_name
from tenthousand_gateway.inputs import HttpRequest, bearer_token, page_from
from tenthousand_gateway.limits.addresses import address_of
from tenthousand_gateway.specs.operation import PAGE, Operation, parameter


class GuestRequest(msgspec.Struct):
    """A name has 1 to 32 characters once trimmed, on one line, and some that can be seen."""

    name: str


class NewGuest(msgspec.Struct):
    """Keep the `token`: it is told only once. The `id` is public."""

    id: str
    name: str
    token: str


_guest_request = msgspec.json.Decoder(GuestRequest)
_LEAVE = msgspec.json.encode(Leave())
_RUNNING = {None: None, "running": True, "past": False}
_STATUS = {"status": parameter(Literal["running", "past"], "Without it, both kinds are listed.")}


@post("/v1/guests", opt=Operation("Become a guest", takes=GuestRequest).opt)
async def create_guest(request: HttpRequest, backend: Given) -> NewGuest:
    name = checked_name(parse(_guest_request, await request.body()).name)
    backend.rate_limits.guests.spend(address_of(request))
    guest, token = await backend.guests.create(name)
    return NewGuest(guest.id, guest.name, token)


@get("/v1/guests/me", opt=Operation("Tell whose token this is", caller="guest").opt)
async def who_am_i(request: HttpRequest, backend: Given) -> Guest:
    return await backend.guests.identify(bearer_token(request))


@patch("/v1/guests/me", opt=Operation("Change one's name", caller="guest", takes=GuestRequest).opt)
async def rename_guest(request: HttpRequest, backend: Given) -> Guest:
    guest = await backend.guests.identify(bearer_token(request))
    name = checked_name(parse(_guest_request, await request.body()).name)
    backend.rate_limits.renames.spend(address_of(request))
    guest = await backend.guests.rename(guest, name)
    for table in await backend.listings.tables_on_show(guest.id):
        await ask_owner(backend.nats, ReadNames(table))
    return guest


@delete(
    "/v1/guests/me",
    opt=Operation(
        "Erase oneself",
        "The guest leaves their tables, and their name and token go. After a 503, send it again.",
        caller="guest",
    ).opt,
)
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


@get(
    "/v1/guests/me/tables",
    opt=Operation("List one's tables", caller="guest", query=_STATUS | PAGE).opt,
)
async def my_tables(request: HttpRequest, backend: Given) -> Tables:
    guest = await backend.guests.identify(bearer_token(request))
    status = request.query_params.get("status")
    if status not in _RUNNING:
        raise Refusal("invalid", "`status` must be running or past.")
    return await backend.listings.tables_of(guest.id, page_from(request), running=_RUNNING[status])
