"""Reading TENK_DATABASE_URL. tests/integration/test_real_postgres.py connects with such URLs."""

import os
from urllib.parse import parse_qsl, urlsplit

import pytest

from tenthousand.runtime.fault import Fault
from tenthousand.store.database_url import read_url


@pytest.fixture(autouse=True)
def no_defaults(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in [name for name in os.environ if name.startswith("PG")]:
        monkeypatch.delenv(name)


def options_of(url):
    return dict(parse_qsl(urlsplit(read_url(url).dsn).query))


@pytest.mark.parametrize(
    ("url", "hosts"),
    [
        ("postgresql://", [(None, 5432)]),
        ("postgresql://:5433/db", [(None, 5433)]),
        ("postgres://u:p@a,b:6543,[::1]:7/db", [("a", 5432), ("b", 6543), ("::1", 7)]),
        ("postgresql://a,b/db?port=1", [("a", 1), ("b", 1)]),
        ("postgresql:///db?host=a,2001:db8::1&port=1,2", [("a", 1), ("2001:db8::1", 2)]),
        ("postgresql:///db?host=a:1,[::1]:2", [("a", 1), ("::1", 2)]),
        ("postgresql://u:p@/db?host=/cloudsql/a:b:c", [("/cloudsql/a:b:c", 5432)]),
        ("postgresql://:1/db?host=a", [("a", 1)]),
        ("postgresql://u:p@%2Fcloudsql%2Fa%3Ab%3Ac:1/db", [("/cloudsql/a:b:c", 1)]),
        ("postgresql://a:1?user=ana@server", [("a", 1)]),
    ],
)
def test_the_hosts_are_found_in_each_form(url, hosts):
    assert read_url(url).hosts == hosts


@pytest.mark.parametrize(
    ("written", "password"),
    [("a%2F%40%25", "a/@%"), ("a+b==", "a+b=="), ("a#b?c[d:e&", "a#b?c[d:e&"), ("é", "é")],
)
def test_a_password_arrives_whole_and_is_not_shown(written, password):
    url = f"postgresql://ana%40server:{written}@host/my%20db"
    assert options_of(url) == {"user": "ana@server", "password": password, "dbname": "my db"}
    assert "password" not in repr(read_url(url))


@pytest.mark.parametrize("password", ["hunter2@hunter2", "hunter2/hunter2", "hunter2/?hunter2"])
def test_a_password_that_breaks_the_url_is_not_quoted(password):
    with pytest.raises(Fault, match="write @ as %40 and / as %2F") as raised:
        read_url(f"postgresql://ana:{password}@host/db")
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    "query",
    [
        "channel_binding=require",
        "channel_binding=hunter2",
        "gssencmode=require",
        "require_auth=scram-sha-256",
        "requirepeer=postgres",
        "sslcertmode=require",
        "sslcrldir=/etc/crl",
        "sslsni=0",
        "oauth_client_secret=hunter2",
        "sslmode=hunter2",
        "ssl_min_protocol_version=1.3",
        "target_session_attrs=writable",
        "connect_timeout=soon",
        "port=1,2",
        "hostaddr=127.0.0.1&sslmode=verify-full",
        "sslrootcert=missing.crt&sslmode=require",
        "sslcrl=missing.crl&sslmode=require",
        "sslcert=missing.crt",
    ],
)
def test_an_option_that_cannot_be_honoured_is_named(query):
    with pytest.raises(Fault, match=f"`{query.partition('=')[0]}`") as raised:
        read_url(f"postgresql://ana:hunter2@host/db?{query}")
    assert "hunter2" not in str(raised.value)


def test_a_variable_counts_unless_the_url_overrides_it(monkeypatch):
    monkeypatch.setenv("PGSSLMODE", "always")
    monkeypatch.setenv("PGPORT", "6432")
    with pytest.raises(Fault, match="PGSSLMODE"):
        read_url("postgresql://host/db")
    assert read_url("postgresql://a,b:1?sslmode=prefer").hosts == [("a", 6432), ("b", 1)]
    monkeypatch.setenv("PGPORT", "1,2")
    assert read_url("postgresql://a,b?sslmode=prefer").hosts == [("a", 1), ("b", 2)]


def test_the_systems_authorities_are_trusted_only_with_the_hosts_name():
    url = "postgresql://host/db?sslmode=verify-ca&sslrootcert=system"
    assert options_of(url)["sslmode"] == "verify-full"
