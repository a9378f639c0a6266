import socket
from types import SimpleNamespace

import psutil

from tenthousand_cli.stack.lan import lan_urls


def test_the_address_that_phones_can_reach_comes_first(monkeypatch):
    cards = {"lo": "127.0.0.1", "docker0": "172.17.0.1", "wlan0": "192.168.1.7"}
    cards |= {"eth0": "10.0.0.2", "eth1": "192.168.9.9"}
    addresses = {k: [SimpleNamespace(family=socket.AF_INET, address=v)] for k, v in cards.items()}
    states = {name: SimpleNamespace(isup=name != "eth1") for name in cards}
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: addresses)
    monkeypatch.setattr(psutil, "net_if_stats", lambda: states)
    assert lan_urls(80) == ["http://192.168.1.7:80", "http://10.0.0.2:80", "http://172.17.0.1:80"]
