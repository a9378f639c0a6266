"""A NATS server with a configuration of the test's own, and the keys that such servers need."""

import base64
import json
import os
import socket
import subprocess
from contextlib import suppress

import nkeys

from tenthousand_cli.stack.programs import environment_for, find_programs
from tests.support.ports import free_port
from tests.support.waiting import until


class OwnNats:
    def __init__(self, folder):
        self.folder = folder
        self.port = free_port()
        self.address = f"127.0.0.1:{self.port}"
        self._process = None

    async def __aenter__(self):
        self.folder.mkdir(exist_ok=True)
        return self

    async def __aexit__(self, *_):
        self.stop()

    async def start(self, config="", *, jetstream="", program=None):
        self.stop()
        self._launch(program or find_programs().nats, config, jetstream)
        await until(self._greets)

    def _launch(self, program, config, jetstream):
        file = self.folder / "nats.conf"
        file.write_text(
            f'listen: "{self.address}"\n'
            f'jetstream {{\n store_dir: "{self.folder}/store"\n {jetstream}\n}}\n{config}\n'
        )
        with (self.folder / "nats.log").open("a") as log:
            self._process = subprocess.Popen(
                [program, "--config", file], env=environment_for(program), stderr=log
            )

    def stop(self):
        if self._process is not None:
            self._process.terminate()
            self._process.wait()

    def _greets(self):
        assert self._process.poll() is None, (self.folder / "nats.log").read_text()
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port), 1) as server:
            return server.recv(4) == b"INFO"
        return False


def hosted_account(creds, **limits):
    """Write a user's .creds file. Returns the configuration of a server that accepts it."""
    operator = _key(nkeys.PREFIX_BYTE_OPERATOR)
    system, account = _key(nkeys.PREFIX_BYTE_ACCOUNT), _key(nkeys.PREFIX_BYTE_ACCOUNT)
    user, unlimited = _key(nkeys.PREFIX_BYTE_USER), {"subs": -1, "data": -1, "payload": -1}
    creds.write_text(
        f"-----BEGIN NATS USER JWT-----\n{_jwt(account, user, 'user', **unlimited)}\n"
        "------END NATS USER JWT------\n\n"
        f"-----BEGIN USER NKEY SEED-----\n{user.seed.decode()}\n"
        "------END USER NKEY SEED------\n"
    )
    limits = {**unlimited, "conn": -1, **(limits or {"disk_storage": -1})}
    return f"""
        operator: "{_jwt(operator, operator, "operator")}"
        system_account: {system.public_key.decode()}
        resolver: MEMORY
        resolver_preload: {{
            {system.public_key.decode()}: "{_jwt(operator, system, "account")}"
            {account.public_key.decode()}: "{_jwt(operator, account, "account", limits=limits)}"
        }}
    """


def _key(kind):
    return nkeys.from_seed(nkeys.encode_seed(os.urandom(32), kind))


def _jwt(issuer, subject, kind, **claims):
    def encoded(data):
        return base64.urlsafe_b64encode(data).rstrip(b"=")

    header = {"typ": "JWT", "alg": "ed25519-nkey"}
    body = {
        "iat": 1,
        "iss": issuer.public_key.decode(),
        "sub": subject.public_key.decode(),
        "nats": {"type": kind, "version": 2, **claims},
    }
    signed = b".".join(encoded(json.dumps(part).encode()) for part in (header, body))
    return f"{signed.decode()}.{encoded(issuer.sign(signed)).decode()}"


def make_certificates(folder):
    """Write ca.pem, and server.pem and client.pem signed by it, each with a .key file."""

    def make(name, *extensions, signing=()):
        command = ["openssl", "req", "-x509", "-nodes", "-days", "2", "-subj", f"/CN={name}"]
        command += ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", *signing]
        command += ["-keyout", f"{name}.key", "-out", f"{name}.pem"]
        command += [word for extension in extensions for word in ("-addext", extension)]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)

    folder.mkdir(exist_ok=True)
    make("ca", "keyUsage=critical,keyCertSign")
    for name in ("server", "client"):
        extensions = ("basicConstraints=CA:FALSE", "subjectAltName=IP:127.0.0.1")
        make(name, *extensions, signing=("-CA", "ca.pem", "-CAkey", "ca.key"))
    return folder
