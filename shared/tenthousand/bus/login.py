"""What a connection shows NATS: the login in the URL, a credentials file, or a certificate."""

import re
import ssl
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from nats.aio.client import RawCredentials

from tenthousand.runtime.fault import Fault
from tenthousand.runtime.settings import Settings

_CREDS = "TENK_NATS_CREDS_PATH"
_CA = "TENK_NATS_CA_PATH"
_CERT = "TENK_NATS_CERT_PATH"
_KEY = "TENK_NATS_KEY_PATH"

_JWT = re.compile(r"(BEGIN NATS USER JWT)-+\s+([\w-]+\.[\w-]+\.[\w-]+)", re.ASCII)
_SEED = re.compile(r"(BEGIN USER NKEY SEED)-+\s+(SUA[A-Z2-7]{55})\b", re.ASCII)


@dataclass(frozen=True)
class Login:
    servers: list[str] = field(repr=False)
    tls: ssl.SSLContext | None = None
    user: str | None = None
    password: str | None = field(default=None, repr=False)
    token: str | None = field(default=None, repr=False)
    user_credentials: RawCredentials | None = field(default=None, repr=False)

    def options(self) -> dict[str, Any]:
        """The arguments of nats-py's `connect`."""
        return dict(vars(self))


def split_url(url: str) -> tuple[str, str, str]:
    """The scheme, the login and the address. Unlike `urlsplit`, it allows / ? # in a password."""
    scheme, rest = url.split("://", 1) if re.match(r"\w+://", url) else ("nats", url)
    login, _, address = rest.rpartition("@")
    return scheme, login, address


def read_logins(settings: Settings) -> list[Login]:
    """The login, and then a second one to try if NATS refuses that.

    A URL's login is percent-encoded. But release 0.1.0 sent it as it was written, so a password
    that holds something like %41 may be meant either way.
    """
    urls, written = settings.nats_servers(), _written_logins(settings)
    servers = [f"{scheme}://{address}" for scheme, _, address in map(split_url, urls)]
    base = Login(servers, _tls(settings))
    if settings.nats_creds_path is not None:
        if written:
            raise Fault(f"{_CREDS} is set, so TENK_NATS_URL must have no user or password.")
        return [replace(base, user_credentials=_credentials(settings.nats_creds_path))]
    if not written:
        return [base]
    if len(written) > 1:  # nats-py takes a login for each server only from that server's URL
        return [replace(base, servers=urls)]
    user, colon, password = written.pop().partition(":")
    forms = dict.fromkeys([(unquote(user), unquote(password)), (user, password)])
    return [
        replace(base, user=user, password=password) if colon else replace(base, token=user)
        for user, password in forms
    ]


def explain_failure(settings: Settings, cause: str) -> str:
    """Sentences about the settings that may be why NATS could not be connected to."""
    written = _written_logins(settings)
    files = {
        _CREDS: settings.nats_creds_path,
        _CA: settings.nats_ca_path,
        _CERT: settings.nats_cert_path,
    }
    notes = []
    if any(files.values()) or "SSL" in cause or (is_refusal(cause) and not written):
        notes += [f"{name} is {path or 'not set'}." for name, path in files.items()]
    if len(written) > 1 and is_refusal(cause):
        notes.append("The URLs' logins differ, so none of them was percent-decoded.")
    if "invalid connect url" in cause:
        notes.append("Write nats://USER:PASSWORD@HOST:PORT, with the login percent-encoded.")
    return " ".join(notes)


def is_refusal(error: str) -> bool:
    return "authorization" in error.lower()


def _written_logins(settings: Settings) -> set[str]:
    return {login for _, login, _ in map(split_url, settings.nats_servers()) if login}


def _credentials(path: Path) -> RawCredentials:
    """nats-py loops for ever on a file with no JWT, and misreads spaces and Windows' line ends."""
    text = _read(_CREDS, path)
    jwt, seed = _JWT.search(text), _SEED.search(text)
    if jwt is None or seed is None:
        raise Fault(f"{_CREDS}: {path} is not a .creds file, with a user's JWT and seed.")
    return RawCredentials("".join(f"{line}\n" for line in (*jwt.groups(), *seed.groups())))


def _tls(settings: Settings) -> ssl.SSLContext | None:
    """With None, nats-py still uses TLS and the system's CAs if the URL or the server asks."""
    ca, cert, key = settings.nats_ca_path, settings.nats_cert_path, settings.nats_key_path
    if key is not None and cert is None:
        raise Fault(f"{_KEY} is set, so {_CERT} must be too.")
    if ca is None and cert is None:
        return None
    # OpenSSL's errors do not say which file it could not open.
    for name, path in ((_CA, ca), (_CERT, cert), (_KEY, key)):
        if path is not None:
            _read(name, path)
    try:
        context = ssl.create_default_context(cafile=ca)
    except ssl.SSLError:
        raise Fault(f"{_CA}: {ca} holds no certificate in PEM format.") from None
    if cert is not None:
        try:
            context.load_cert_chain(cert, key, password="")  # or OpenSSL would prompt for one
        except ssl.SSLError:
            where = f"{_KEY}, {key}," if key else f"that file, or else {_KEY},"
            raise Fault(
                f"{_CERT}: {cert} must hold a certificate in PEM format, "
                f"and {where} its key with no passphrase."
            ) from None
    return context


def _read(name: str, path: Path) -> str:
    try:
        return path.read_text("ascii", errors="replace")
    except OSError as error:
        raise Fault(f"{name}: cannot read {path}: {error.strerror}.") from None
