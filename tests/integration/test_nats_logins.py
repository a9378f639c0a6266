"""The ways in which a NATS server can ask who is connecting, each with a real server."""

import asyncio
import json
import subprocess
from functools import partial
from pathlib import Path
from subprocess import PIPE

import pytest

from tenthousand.bus.connection import connect, is_ready
from tenthousand.runtime.clock import system_clock
from tenthousand.runtime.fault import Fault
from tenthousand.runtime.settings import Settings
from tenthousand_bots.service import serve
from tests.support.forked import tenk
from tests.support.own_nats import OwnNats, hosted_account, make_certificates
from tests.support.ports import free_port
from tests.support.up import TENK, user_environment
from tests.support.waiting import WAIT_TIMEOUT_S, until

pytestmark = [pytest.mark.slow, pytest.mark.local_programs]

BOT = Path(__file__).parents[2] / "docs/examples/careful_bot.py:move"
ENCODED = "k9%2FTz%2Bq%3D%3D"


@pytest.fixture
async def server(tmp_path):
    async with OwnNats(tmp_path) as server:
        yield server


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    return make_certificates(tmp_path_factory.mktemp("keys"))


def with_password(password, user="tenk"):
    return f'authorization {{ user: "{user}", password: "{password}" }}'


def with_tls(keys, *, verify=False):
    files = f'cert_file: "{keys}/server.pem", key_file: "{keys}/server.key"'
    return f'tls {{ {files}, ca_file: "{keys}/ca.pem", verify: {verify}, timeout: 10 }}\n'


async def assert_connects(**settings):
    """A FastStream service answers a plain connection, such as a gateway or a command has."""
    settings = Settings(**settings)
    async with serve(settings, system_clock), connect(settings, "test") as nats:
        await until(lambda: is_ready(nats, "bots"))


async def failure(connect_s=3, **settings):
    with pytest.raises(Fault) as raised:
        async with connect(Settings(**settings), "test", connect_s=connect_s):
            pass
    return str(raised.value)


@pytest.mark.parametrize(
    ("config", "login"),
    [
        (with_password("k9/Tz+q=="), f"tenk:{ENCODED}"),
        (with_password("k9/Tz+q=="), "tenk:k9/Tz+q=="),
        (with_password("a,b c@é", user="ops@dice"), "ops%40dice:a%2Cb%20c%40%C3%A9"),
        (with_password("100%"), "tenk:100%"),
        (with_password("50%41%ff"), "tenk:50%41%ff"),
        (with_password("50%41"), "tenk:50%2541"),
        (with_password("a+b:c@d"), "tenk:a+b:c@d"),
        ('authorization { token: "k9/Tz+q==" }', ENCODED),
        ('authorization { token: "50%41" }', "50%41"),
    ],
)
async def test_a_login_connects_encoded_or_as_written(server, config, login):
    await server.start(config)
    await assert_connects(nats_url=f"nats://{login}@{server.address}")


@pytest.mark.parametrize("logins", [(ENCODED, ENCODED), ("other", "100%")])
async def test_a_list_of_servers_connects_to_the_one_that_is_up(server, logins):
    await server.start(with_password("k9/Tz+q==" if ENCODED in logins else "100%"))
    down, up = f"127.0.0.1:{free_port()}", server.address
    await assert_connects(nats_url=f"nats://tenk:{logins[0]}@{down}, tenk:{logins[1]}@{up}")


@pytest.mark.parametrize("password", ["k9/Tz+q==", ENCODED])
async def test_either_form_of_a_password_reconnects(server, password):
    await server.start(with_password(password))
    settings = Settings(nats_url=f"nats://tenk:{ENCODED}@{server.address}")
    async with serve(settings, system_clock), connect(settings, "test") as nats:
        await server.start(with_password(password))
        await until(lambda: nats.stats["reconnects"])
        await until(lambda: is_ready(nats, "bots"))


async def test_a_service_that_is_refused_on_reconnecting_stops_and_says_why(server):
    async def change_the_password():
        async with serve(Settings(nats_url=f"tenk:old@{server.address}"), system_clock):
            await server.start(with_password("new"))
            await until(lambda: False)

    await server.start(with_password("old"))
    with pytest.raises(Fault, match="NATS refuses the login"):
        await change_the_password()


async def test_a_wrong_password_is_named_and_not_shown(server):
    await server.start(with_password("another"))
    said = await failure(nats_url=f"nats://tenk:{ENCODED}@{server.address}")
    assert "Authorization Violation" in said
    assert "k9" not in said


async def assert_commands_work(home, database_url, bot_url=None, **variables):
    run = partial(asyncio.to_thread, tenk, home, TENK_DATABASE_URL=database_url, **variables)
    for words in (["migrate"], ["admin", "resend", "--since", "2026-01-01"]):
        done = await run(*words)
        assert (done.returncode, done.stderr) == (0, "")
    checks = json.loads((await run("status", "--json")).stdout)["checks"]
    assert [check["ok"] for check in checks if check["name"] == "nats"] == [True]
    variables["TENK_NATS_URL"] = bot_url or variables["TENK_NATS_URL"]
    bot = await asyncio.create_subprocess_exec(
        TENK, "bot", BOT, "--name=careful", env=user_environment(home, **variables), stdout=PIPE
    )
    try:
        assert b"is ready" in await bot.stdout.readline()
    finally:
        bot.kill()
        await bot.communicate()


@pytest.mark.parametrize("password", [ENCODED, "k9/Tz+q=="])
async def test_the_users_file_and_an_issued_url_follow_such_a_password(
    server, stack_database, tmp_path, password
):
    variables = {
        "TENK_NATS_URL": f"nats://tenk:{password}@{server.address}",
        "TENK_NATS_USERS_PATH": str(tmp_path / "users.conf"),
    }
    admin = partial(asyncio.to_thread, tenk, tmp_path, "admin", **variables)
    await admin("nats-users")
    issued = json.loads((await admin("bot", "add", "careful", "--json")).stdout)
    assert issued["url"] == f"nats://bot-careful:{issued['password']}@{server.address}"
    await server.start('authorization { include "users.conf" }')
    await assert_commands_work(tmp_path, stack_database, issued["url"], **variables)


async def test_commands_connect_with_a_creds_file_a_private_ca_and_a_certificate(
    server, stack_database, keys, tmp_path
):
    await server.start(with_tls(keys, verify=True) + hosted_account(tmp_path / "user.creds"))
    await assert_commands_work(
        tmp_path,
        stack_database,
        TENK_NATS_URL=f"tls://{server.address}",
        TENK_NATS_CREDS_PATH=str(tmp_path / "user.creds"),
        TENK_NATS_CA_PATH=str(keys / "ca.pem"),
        TENK_NATS_CERT_PATH=str(keys / "client.pem"),
        TENK_NATS_KEY_PATH=str(keys / "client.key"),
    )


async def test_a_creds_file_connects_however_it_was_saved(server, tmp_path):
    creds, url = tmp_path / "user.creds", f"nats://{server.address}"
    await server.start(hosted_account(creds))
    await assert_connects(nats_url=url, nats_creds_path=creds)
    creds.write_bytes(creds.read_text().replace("\n", " \r\n").encode("utf-8-sig"))
    await assert_connects(nats_url=url, nats_creds_path=creds)

    hosted_account(creds)  # of another operator
    said, without = await asyncio.gather(
        failure(nats_url=url, nats_creds_path=creds), failure(nats_url=url)
    )
    assert "TENK_NATS_CREDS_PATH is not set" in without
    assert "Authorization Violation" in said
    assert f"TENK_NATS_CREDS_PATH is {creds}." in said


async def test_a_private_ca_is_trusted_only_when_it_is_named(server, keys, tmp_path):
    await server.start(with_tls(keys) + with_password("k9/Tz+q=="))
    url, other = f"nats://tenk:{ENCODED}@{server.address}", make_certificates(tmp_path / "other")
    await assert_connects(nats_url=url, nats_ca_path=keys / "ca.pem")
    without, with_another, under_another_name = await asyncio.gather(
        failure(nats_url=url),
        failure(nats_url=url, nats_ca_path=other / "ca.pem"),
        failure(nats_url=url.replace("127.0.0.1", "localhost"), nats_ca_path=keys / "ca.pem"),
    )
    assert "certificate verify failed" in without
    assert "TENK_NATS_CA_PATH is not set" in without
    assert f"TENK_NATS_CA_PATH is {other / 'ca.pem'}." in with_another
    assert "Hostname mismatch" in under_another_name


async def test_connecting_gives_up_even_if_its_time_ends_during_a_handshake(server, keys, tmp_path):
    await server.start(with_tls(keys))
    ca = make_certificates(tmp_path / "other") / "ca.pem"
    tries = (failure(n / 200, nats_url=server.address, nats_ca_path=ca) for n in range(100))
    async with asyncio.timeout(WAIT_TIMEOUT_S):
        assert all("Cannot connect" in said for said in await asyncio.gather(*tries))


async def test_with_a_ca_no_password_goes_to_a_server_without_tls(server, keys):
    await server.start(with_password("plain"))
    said = await failure(nats_url=f"tenk:plain@{server.address}", nats_ca_path=keys / "ca.pem")
    assert "secure connection not available" in said


async def test_a_client_certificate_connects_with_its_key_beside_it_or_in_it(
    server, keys, tmp_path
):
    def client(folder):
        return {"nats_cert_path": folder / "client.pem", "nats_key_path": folder / "client.key"}

    await server.start(with_tls(keys, verify=True))
    trusting = {"nats_url": f"tls://{server.address}", "nats_ca_path": keys / "ca.pem"}
    await assert_connects(**trusting, **client(keys))
    both = tmp_path / "both.pem"
    both.write_text((keys / "client.pem").read_text() + (keys / "client.key").read_text())
    await assert_connects(**trusting, nats_cert_path=both)

    other = make_certificates(tmp_path / "other")
    without, with_another = await asyncio.gather(
        failure(**trusting), failure(**trusting, **client(other))
    )
    assert "TENK_NATS_CERT_PATH is not set" in without
    assert f"TENK_NATS_CERT_PATH is {other / 'client.pem'}." in with_another


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"creds": "gone"}, "TENK_NATS_CREDS_PATH: cannot read gone: No such file"),
        ({"creds": "ca.pem"}, "TENK_NATS_CREDS_PATH: ca.pem is not a .creds file"),
        ({"creds": "cut.creds"}, "TENK_NATS_CREDS_PATH: cut.creds is not a .creds file"),
        ({"ca": "."}, "TENK_NATS_CA_PATH: cannot read .: Is a directory"),
        ({"ca": "ca.key"}, "TENK_NATS_CA_PATH: ca.key holds no certificate"),
        ({"cert": "gone"}, "TENK_NATS_CERT_PATH: cannot read gone"),
        ({"cert": "client.pem"}, "or else TENK_NATS_KEY_PATH, its key"),
        ({"cert": "client.pem", "key": "gone"}, "TENK_NATS_KEY_PATH: cannot read gone"),
        ({"cert": "client.pem", "key": "server.key"}, "TENK_NATS_KEY_PATH, server.key, its key"),
        ({"cert": "client.pem", "key": "locked.key"}, "locked.key, its key with no passphrase"),
        ({"key": "client.key"}, "so TENK_NATS_CERT_PATH must be too"),
    ],
)
async def test_a_missing_or_wrong_file_is_named(keys, monkeypatch, files, cause):
    monkeypatch.chdir(keys)
    cut = keys / "cut.creds"
    hosted_account(cut)
    cut.write_text(cut.read_text()[:-40])
    lock = "openssl pkey -in client.key -out locked.key -aes128 -passout pass:secret"
    await asyncio.to_thread(subprocess.run, lock.split(), check=True)
    paths = {f"nats_{name}_path": path for name, path in files.items()}
    assert cause in await failure(nats_url=f"127.0.0.1:{free_port()}", **paths)


async def test_a_creds_file_and_a_password_together_are_refused():
    said = await failure(nats_url=f"a:b@127.0.0.1:{free_port()}", nats_creds_path="user.creds")
    assert said == "TENK_NATS_CREDS_PATH is set, so TENK_NATS_URL must have no user or password."


async def test_tenk_up_ignores_the_files_of_another_nats(up):
    files = {f"TENK_NATS_{name}_PATH": "elsewhere" for name in ("CREDS", "CA", "CERT", "KEY")}
    await up.start(**files)
    done = await asyncio.to_thread(tenk, up.home, "admin", "resend", "--since=2026-01-01", **files)
    assert (done.returncode, done.stderr) == (0, "")


async def test_a_comma_in_a_password_is_explained_and_the_password_is_not_shown():
    settings = Settings(nats_url=f"nats://tenk:secret,secret@127.0.0.1:{free_port()}")
    with pytest.raises(Fault, match="with the login percent-encoded") as raised:
        async with connect(settings, "test"):
            pass
    assert "secret" not in str(raised.value)
