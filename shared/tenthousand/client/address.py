"""A gateway's address, as a user gives it."""

from ipaddress import ip_address
from typing import NamedTuple
from urllib.parse import urlsplit

from tenthousand.runtime.fault import Fault


class Address(NamedTuple):
    url: str
    # A local gateway is never reached through a proxy, which could not connect and would see
    # tokens.
    is_local: bool


def read_address(typed: str) -> Address:
    try:
        parts = urlsplit(typed.strip())
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            url = f"{parts.scheme}://{parts.netloc}{parts.path.rstrip('/')}"
            return Address(url, _is_local(parts.hostname))
    except ValueError:
        pass
    raise Fault(f"{typed!r} is not an address like http://HOST:PORT.")


def _is_local(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
