"""The addresses, and a QR code, by which phones on the local network reach this machine."""

import io
import re
import socket
from ipaddress import IPv4Address

import psutil
import segno

# Containers, virtual machines and tunnels have addresses that no phone can reach.
_VIRTUAL = re.compile("docker|br-|bridge|veth|virbr|vbox|vmnet|u?tun|wg|tail")


def lan_urls(port: int) -> list[str]:
    """This machine's addresses, starting with the one that a phone is likeliest to reach."""
    running = {name for name, stats in psutil.net_if_stats().items() if stats.isup}
    found = [
        (name, IPv4Address(address.address))
        for name, addresses in psutil.net_if_addrs().items()
        for address in addresses
        if address.family == socket.AF_INET and name in running
    ]
    ranked = sorted(
        (bool(_VIRTUAL.match(name)), ip.is_link_local, not str(ip).startswith("192.168."), ip)
        for name, ip in found
        if not ip.is_loopback
    )
    return [f"http://{ip}:{port}" for *_, ip in ranked]


def qr_text(url: str, *, coloured: bool) -> str:
    """Block characters are the light part of the code, so force white on black if `coloured`."""
    text = io.StringIO()
    segno.make_qr(url).terminal(text, compact=True, border=2)
    before, after = ("\x1b[97;40m", "\x1b[0m") if coloured else ("", "")
    return "\n".join(f"  {before}{line}{after}" for line in text.getvalue().splitlines())
