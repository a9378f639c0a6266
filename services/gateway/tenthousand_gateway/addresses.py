"""Whom a limit counts as one client."""

from ipaddress import IPv4Address, IPv6Address, ip_address
from typing import Any

from litestar.connection import ASGIConnection


def address_of(connection: ASGIConnection[Any, Any, Any, Any]) -> str:
    """uvicorn has already put a trusted proxy's client in the proxy's place."""
    client = connection.scope["client"]
    return counted_as(client[0] if client else "")


def counted_as(host: str) -> str:
    try:
        address = ip_address(host)
    except ValueError:
        return "unknown"
    if isinstance(address, IPv4Address):
        return str(address)
    # One home has a whole /64, and its devices take new addresses from it at will.
    return str(address.ipv4_mapped or IPv6Address(int(address) >> 64 << 64))
