"""Postgres as operators run it: with TLS, a Unix socket, a standby and a pooler."""

import asyncio
import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import ExitStack, asynccontextmanager, contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from tenthousand.store.database import accepts_connections
from tenthousand_cli.stack.child import Child
from tenthousand_cli.stack.folder import claim_folder
from tenthousand_cli.stack.postgres import database_url, postgres_server
from tenthousand_cli.stack.programs import find_programs
from tenthousand_cli.stack.servers import until_ready
from tests.support.ports import free_port
from tests.support.proxy import Proxy
from workbench.checkers import checker_environment, find_checker


class Pair(NamedTuple):
    """The primary has TLS, with a certificate for `localhost` alone. The standby has no TLS."""

    primary: str
    standby: str
    sockets: Path
    certificates: Path  # `server`, `client` and `stranger`, each a self-signed .crt and its .key


@contextmanager
def primary_and_standby(path):
    for name, subject in (("server", "localhost"), ("client", "tenk"), ("stranger", "localhost")):
        _make_certificate(path / name, subject)
    with ExitStack() as running:
        # Postgres may run as another user, and a socket's path must be short.
        sockets = Path(running.enter_context(tempfile.TemporaryDirectory(dir="/tmp")))
        sockets.chmod(0o777)
        primary = running.enter_context(claim_folder(path / "primary"))
        with postgres_server(primary, find_programs().postgres):
            shutil.copytree(primary.path, path / "standby")
        standby = running.enter_context(claim_folder(path / "standby"))
        primary.access.postgres_port, standby.access.postgres_port = free_port(), free_port()
        for name in ("server.crt", "server.key", "client.crt"):
            shutil.copy(path / name, primary.path / "postgres/data")
        (standby.path / "postgres/data/standby.signal").touch()
        tls = ("--ssl=on", "--ssl_ca_file=client.crt")
        _start(running, primary, *tls, f"--unix_socket_directories={sockets}")
        _start(running, standby, f"--primary_conninfo={database_url(primary)}")
        yield Pair(database_url(primary), database_url(standby), sockets, path)


def _make_certificate(stem, subject):
    key = ("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes")
    names = ("-subj", f"/CN={subject}", "-addext", f"subjectAltName=DNS:{subject}")
    files = ("-keyout", f"{stem}.key", "-out", f"{stem}.crt")
    command = [find_checker("openssl"), "req", "-x509", *key, *names, *files]
    subprocess.run(command, check=True, capture_output=True)


def _start(running, folder, *settings):
    server = running.enter_context(postgres_server(folder, find_programs().postgres))
    server.command = [*server.command, "--fsync=off", *settings]
    running.callback(server.stop)
    server.start()
    asyncio.run(until_ready([server], lambda: accepts_connections(database_url(folder))))


def at_ports(url, *ports):
    """The same database and login, on these ports of the loopback address."""
    parts = urlsplit(url)
    hosts = ",".join(f"127.0.0.1:{port}" for port in ports)
    return parts._replace(netloc=f"{parts.username}:{parts.password}@{hosts}").geturl()


@contextmanager
def silent_port():
    """It takes connections and never answers, as a frozen server does."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener.getsockname()[1]


class Address(Proxy):
    """A database's address, which can be moved to another server."""

    def move_to(self, url):
        """Open connections stay with their server, as they do when a name's address changes."""
        self._target = urlsplit(url)

    def fall_silent(self, port):
        """Open connections stay open, and new ones go to this silent port."""
        self.move_to(f"//127.0.0.1:{port}")
        for writer in self._writers:
            writer.transport.pause_reading()


@asynccontextmanager
async def pgbouncer(url, path):
    """In transaction mode. It has few sessions and uses them in turn, so no client keeps one."""
    server, port = urlsplit(url), free_port()
    (path / "users.txt").write_text(f'"{server.username}" "{server.password}"\n')
    settings = {
        "listen_addr": "127.0.0.1",
        "listen_port": port,
        "unix_socket_dir": "",
        "auth_type": "scram-sha-256",
        "auth_file": path / "users.txt",
        "pool_mode": "transaction",
        "default_pool_size": 3,
        "server_round_robin": 1,
        **({"user": "nobody"} if os.geteuid() == 0 else {}),
    }
    lines = ["[databases]", f"* = host={server.hostname} port={server.port}", "[pgbouncer]"]
    lines += [f"{name} = {value}" for name, value in settings.items()]
    (path / "pgbouncer.ini").write_text("\n".join(lines) + "\n")
    command = [find_checker("pgbouncer"), path / "pgbouncer.ini"]
    pooler = Child("PgBouncer", command, path / "pgbouncer.log", checker_environment("pgbouncer"))
    pooler.start()
    try:
        await until_ready([pooler], lambda: accepts_connections(at_ports(url, port)))
        yield at_ports(url, port)
    finally:
        pooler.stop()
