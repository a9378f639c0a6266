"""Read TENK_DATABASE_URL as `psql` does, and translate it for asyncpg.

asyncpg knows only some of libpq's options, and sends the others to the server as settings. So each
of those is handled here, dropped if nothing depends on it, or refused by name. No message quotes a
host, a port or an unchecked value, since in a mistyped URL any of them can be part of the password.

Release 0.1.0 left all this to asyncpg, and what connected then must reach the same database now. So
where asyncpg ignores something that `psql` would obey or refuse, this module ignores it too.
"""

import configparser
import os
import random
import re
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlencode

from tenthousand.runtime.fault import Fault

# A password can hold `#`, `?` and `[` as they are, which urllib would take for other parts.
_URL = re.compile(
    r"""
    postgres(?:ql)?://
    (?:(?![^@/]*\?\w+=) (?P<user>[^@/:]*) (?::(?P<password>[^@/]*))? @)?
    (?P<hosts>[^@/?\#]*)
    (?:/(?P<dbname>[^?\#]*))?
    (?:\?(?P<query>[^\#]*))?
    (?:\#.*)?
    """,
    re.VERBOSE,
)
_HOST_AND_PORT = re.compile(r"(\[.+\]|[^:/]*)(?::([^:]*))?")
_INVALID = (
    "TENK_DATABASE_URL is not a valid Postgres URL: {}. "
    "In a user name or password, write @ as %40 and / as %2F."
)

_TLS_VERSIONS = ("TLSv1", "TLSv1.1", "TLSv1.2", "TLSv1.3")
_WANTS_READ_ONLY = ("read-only", "standby", "prefer-standby")
_CHOICES = {
    "sslmode": ("disable", "allow", "prefer", "require", "verify-ca", "verify-full"),
    "ssl_min_protocol_version": _TLS_VERSIONS,
    "ssl_max_protocol_version": _TLS_VERSIONS,
    "target_session_attrs": ("any", "read-write", "primary", *_WANTS_READ_ONLY),
    "load_balance_hosts": ("disable", "random"),
}
# asyncpg also takes values such as `verify_full` and `TLSv1_2`.
_ALSO_WITH_UNDERSCORE = {
    "sslmode": "-",
    "ssl_min_protocol_version": ".",
    "ssl_max_protocol_version": ".",
}
# Each statement's time limit finds a dead connection, and all text is UTF-8.
_WITHOUT_EFFECT = (
    *("keepalives", "keepalives_idle", "keepalives_interval", "keepalives_count"),
    *("tcp_user_timeout", "client_encoding", "sslcompression", "max_protocol_version"),
)
# What asyncpg cannot do, with the values that do not demand it.
_UNSUPPORTED: dict[str, tuple[str, ...]] = {
    "channel_binding": ("disable", "prefer"),
    "gssencmode": ("disable", "prefer"),
    "gssdelegation": ("0",),
    "min_protocol_version": ("3.0",),
    "sslcertmode": ("allow",),
    "sslsni": ("1",),
    **dict.fromkeys(("require_auth", "requirepeer", "sslcrldir", "sslkeylogfile"), ()),
    **dict.fromkeys(("scram_client_key", "scram_server_key"), ()),
    **dict.fromkeys(("oauth_issuer", "oauth_client_id", "oauth_client_secret", "oauth_scope"), ()),
}
# asyncpg reads the variables for the user, the password and the database itself.
_FROM_ENVIRONMENT = (
    *("host", "port", "target_session_attrs"),
    *("sslmode", "sslrootcert", "sslcrl", "sslcert", "sslkey"),
)


class Host(NamedTuple):
    name: str | None  # a name, an address or a socket's folder, or None for the local default
    port: int


@dataclass(frozen=True)
class DatabaseUrl:
    hosts: list[Host]
    dsn: str = field(repr=False)  # all the rest, in asyncpg's terms
    connect_timeout_s: int | None
    wants_read_only: bool
    ignored: list[str]  # a sentence for each option without effect, which may explain a failure


def read_url(url: str) -> DatabaseUrl:
    parts, options = _split(url)
    ignored = [
        f"The option `{name}` is ignored, because the URL has a {name} before its `?`."
        for name, value in parts.items()
        if options.get(name, value) != value
    ]
    options |= parts
    if options.get("sslrootcert") == "system":
        options.setdefault("sslmode", "verify-full")
    if service := options.pop("service", None):
        file = os.environ.get("PGSERVICEFILE", "~/.pg_service.conf")
        if not (found := _service_options(file, service)):
            ignored.append(f"The option `service` is ignored, because {file} has no such service.")
        options = found | options
    options = _environment_options() | options
    _check_values(options)
    hosts = _take_hosts(options)
    if all(host.name and host.name.startswith("/") for host in hosts):
        options["sslmode"] = "disable"  # Postgres has no TLS on a Unix socket
    _prepare_tls(options)
    connect_timeout_s = _take_connect_timeout(options)
    if name := options.pop("fallback_application_name", None):
        options.setdefault("application_name", name)
    dropped = (*_WITHOUT_EFFECT, *_UNSUPPORTED)
    query = urlencode({name: value for name, value in options.items() if name not in dropped})
    wants_read_only = options.get("target_session_attrs") in _WANTS_READ_ONLY
    return DatabaseUrl(hosts, f"postgresql://?{query}", connect_timeout_s, wants_read_only, ignored)


def _split(url: str) -> tuple[dict[str, str], dict[str, str]]:
    """The parts before the `?` and the options after it, both under libpq's names."""
    found = _URL.fullmatch(url.strip())
    if found is None:
        raise Fault(_INVALID.format("it has an @ in its host"))
    parts = {name: unquote(found[name]) for name in ("user", "password", "dbname") if found[name]}
    names, ports = zip(*map(_split_port, found["hosts"].split(",")), strict=True)
    for name, values in (("host", names), ("port", ports)):
        if any(values):
            parts[name] = unquote(",".join(values))
    try:
        options = dict(parse_qsl((found["query"] or "").rstrip("&"), strict_parsing=True))
    except ValueError:
        raise Fault(_INVALID.format("an option is not NAME=VALUE")) from None
    if database := options.pop("database", None):
        options.setdefault("dbname", database)
    if mode := options.pop("ssl", None):
        options.setdefault("sslmode", "require" if mode == "true" else mode)
    if options.pop("requiressl", None) == "1":
        options.setdefault("sslmode", "require")
    return parts, options


def _service_options(file: str, service: str) -> dict[str, str]:
    services = configparser.ConfigParser(interpolation=None)
    try:
        services.read(_expanded(file))
    except (configparser.Error, UnicodeError):
        raise Fault(f"Cannot read TENK_DATABASE_URL's `service` from {file}.") from None
    options = services.items(service) if services.has_section(service) else []
    return {name: value for name, value in options if value and name not in _UNSUPPORTED}


def _environment_options() -> dict[str, str]:
    return {name: value for name in _FROM_ENVIRONMENT if (value := os.getenv(_variable(name)))}


def _variable(option: str) -> str:
    return "PG" + option.replace("_", "").upper()


def _bad_option(name: str, complaint: str) -> Fault:
    source = _variable(name) if name in _environment_options() else None
    return Fault(f"TENK_DATABASE_URL's `{name}`{f', or {source},' if source else ''} {complaint}")


def _check_values(options: dict[str, str]) -> None:
    for name, separator in _ALSO_WITH_UNDERSCORE.items():
        if name in options:
            options[name] = options[name].replace("_", separator)
    if options.get("channel_binding") == "require":
        raise _bad_option(
            "channel_binding",
            "cannot be `require`: the driver has no channel binding. To verify the server by its "
            "certificate instead, replace that option with sslmode=verify-full&sslrootcert=system.",
        )
    for name, allowed in (_CHOICES | _UNSUPPORTED).items():
        if name in options and options[name] not in allowed:
            complaint = f"can only be {' or '.join(allowed)}" if allowed else "is not supported"
            raise _bad_option(name, f"{complaint}.")


def _split_port(host: str) -> tuple[str, str]:
    """A socket's folder and an IPv6 address without brackets have no port, despite their colons."""
    parts = _HOST_AND_PORT.fullmatch(host)
    return (parts[1].strip("[]"), parts[2] or "") if parts else (host, "")


def _take_hosts(options: dict[str, str]) -> list[Host]:
    if "hostaddr" in options:
        verifies_name = options.get("sslmode") == "verify-full"
        if "host" in options and (verifies_name or options.get("sslrootcert") == "system"):
            raise _bad_option("hostaddr", "is not supported where the host's name is verified.")
        options["host"] = options.pop("hostaddr")
    entries = [_split_port(each) for each in options.pop("host", "").split(",")]
    ports = options.pop("port", "").split(",")
    if len(ports) == 1:
        ports *= len(entries)
    if len(ports) != len(entries):
        raise _bad_option("port", "needs one number, or one for each host.")
    hosts = []
    for (name, own_port), listed_port in zip(entries, ports, strict=True):
        port = own_port or listed_port or os.environ.get("PGPORT") or "5432"
        if not (port.isdecimal() and 0 < int(port) < 2**16):
            raise Fault(_INVALID.format("a port is not a number from 1 to 65535"))
        hosts.append(Host(name or None, int(port)))
    if options.pop("load_balance_hosts", None) == "random":
        random.shuffle(hosts)
    return hosts


def _take_connect_timeout(options: dict[str, str]) -> int | None:
    try:
        seconds = int(options.pop("connect_timeout", "0"))
    except ValueError:
        raise _bad_option("connect_timeout", "must be a whole number of seconds.") from None
    return seconds if seconds > 0 else None


def _prepare_tls(options: dict[str, str]) -> None:
    """Load each file that asyncpg will load, because its errors do not say which one is wrong."""
    mode = options.get("sslmode", "prefer")
    trial = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if mode in ("require", "verify-ca", "verify-full"):
        if options.get("sslrootcert") == "system":
            # Anyone can get a certificate from a public CA, so only the name in it proves anything.
            options |= {"sslmode": "verify-full", "sslrootcert": _system_certificates()}
        elif mode != "require" and "sslrootcert" not in options:
            options["sslrootcert"] = _default_certificates(mode)
        for name in ("sslrootcert", "sslcrl"):
            if name in options:
                with _loading(name):
                    trial.load_verify_locations(options[name])
    if mode != "disable" and "sslcert" in options:
        key = options.get("sslkey") or _existing("~/.postgresql/postgresql.key")
        with _loading("sslcert", ", with `sslkey` and `sslpassword`"):
            trial.load_cert_chain(options["sslcert"], key, options.get("sslpassword", ""))


@contextmanager
def _loading(name: str, with_others: str = "") -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise _bad_option(name, f"cannot be loaded{with_others}: {error.strerror}") from None


def _system_certificates() -> str:
    paths = ssl.get_default_verify_paths()
    if file := paths.cafile or (paths.capath and _existing(f"{paths.capath}/ca-certificates.crt")):
        return file
    raise _bad_option("sslrootcert", "is `system`, but this system has no file of CAs. Name one.")


def _default_certificates(mode: str) -> str:
    if file := _existing("~/.postgresql/root.crt"):
        return file
    raise _bad_option(
        "sslmode",
        f"is {mode}, which needs a CA file, and there is no ~/.postgresql/root.crt. "
        "Add sslrootcert=FILE, or sslrootcert=system for a public CA.",
    )


def _existing(file: str) -> str | None:
    return str(_expanded(file)) if os.access(_expanded(file), os.F_OK) else None


def _expanded(file: str) -> Path:
    return Path(os.path.expanduser(file))  # noqa: PTH111, since pathlib fails if there is no home
