"""How the phones in the room reach this machine."""

import io
import socket
from ipaddress import IPv4Address

import psutil
import segno

# Containers, virtual machines and tunnels have addresses that no phone can reach.
_VIRTUAL = (
    "docker",
    "br-",
    "bridge",
    "veth",
    "virbr",
    "vbox",
    "vmnet",
    "tun",
    "utun",
    "wg",
    "tail",
)


def lan_urls(port: int) -> list[str]:
    """The likeliest first."""
    running = {name for name, stats in psutil.net_if_stats().items() if stats.isup}
    found = [
        (name, IPv4Address(address.address))
        for name, addresses in psutil.net_if_addrs().items()
        for address in addresses
        if address.family == socket.AF_INET and name in running
    ]
    ranked = sorted(
        (name.startswith(_VIRTUAL), ip.is_link_local, not str(ip).startswith("192.168."), ip)
        for name, ip in found
        if not ip.is_loopback
    )
    return [f"http://{ip}:{port}" for *_, ip in ranked]


def qr_text(url: str, *, coloured: bool) -> str:
    """The blocks are the code's light part, so a terminal is told to draw them white on black."""
    text = io.StringIO()
    segno.make_qr(url).terminal(text, compact=True, border=2)
    before, after = ("\x1b[97;40m", "\x1b[0m") if coloured else ("", "")
    return "\n".join(f"  {before}{line}{after}" for line in text.getvalue().splitlines())
