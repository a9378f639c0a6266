"""Which addresses count as one client, for the limits."""

from ipaddress import IPv4Address, IPv6Address, ip_address
from typing import Any

from litestar.connection import ASGIConnection


def address_of(connection: ASGIConnection[Any, Any, Any, Any]) -> str:
    """Behind a trusted proxy this is the forwarded address, which uvicorn puts in the scope."""
    client = connection.scope["client"]
    return client_key(client[0] if client else "")


def client_key(host: str) -> str:
    try:
        address = ip_address(host)
    except ValueError:
        return "unknown"
    if isinstance(address, IPv4Address):
        return str(address)
    # A home gets a whole /64, and its devices change address within it, so count the /64.
    return str(address.ipv4_mapped or IPv6Address(int(address) >> 64 << 64))
