"""Getting the servers' programs, with fakes of apt and Homebrew."""

import socket
import sys

import pytest

from choose_python import is_quicker
from tenthousand.runtime.fault import Fault
from tenthousand_cli.stack.install import install_missing
from tenthousand_cli.stack.programs import find_programs
from tests.support.terminal import Terminal
from tests.support.up import one_line_error, tenk
from workbench.cluster_nats import find_cluster_nats, get_cluster_nats


@pytest.fixture
def bare_machine(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("TENK_PROGRAMS_PATH", str(tmp_path))
    monkeypatch.setattr("tenthousand_cli.stack.install.unpacked_root", lambda: tmp_path / "got")
    return tmp_path


def program(path, script=""):
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


def test_with_no_package_manager_it_names_what_to_install(bare_machine):
    with pytest.raises(Fault, match=r"install Postgres 14 or later and nats-server 2\.9\.10"):
        install_missing()


def test_homebrew_is_asked_for_what_is_missing_after_saying_so(bare_machine, capfd):
    program(bare_machine / "postgres")
    program(bare_machine / "initdb")
    program(bare_machine / "brew", f'echo brew "$@"; /bin/cp "$0" "{bare_machine}/nats-server"')
    install_missing()
    install_missing()
    assert capfd.readouterr().out.splitlines() == [
        "Installing nats-server with Homebrew. No service is started.",
        "brew install nats-server",
    ]
    assert find_programs() == (bare_machine, bare_machine / "nats-server")


def test_a_data_folder_gets_its_own_version_of_postgres_or_both_are_named(
    bare_machine, monkeypatch
):
    new, old = bare_machine / "a", bare_machine / "b"
    for folder, version in ((new, "18.1"), (old, "15.14 (Debian 15.14-0+deb12u1)")):
        folder.mkdir()
        program(folder / "postgres", f"echo 'postgres (PostgreSQL) {version}'")
        program(folder / "initdb")
    program(new / "nats-server")
    monkeypatch.setenv("TENK_PROGRAMS_PATH", f"{new}:{old}")
    assert [find_programs(each).postgres for each in (None, "18", "15")] == [new, new, old]
    monkeypatch.setenv("TENK_PROGRAMS_PATH", str(new))
    with pytest.raises(Fault, match="needs Postgres 15, but there is only Postgres 18 in"):
        find_programs("15")


def test_when_apt_fails_it_gives_the_cause_and_names_what_to_install(bare_machine):
    for name in ("apt-get", "apt-cache", "dpkg-deb"):
        program(bare_machine / name, "echo 'E: no network' >&2; exit 100")
    with pytest.raises(Fault, match=r"install Postgres .* E: no network"):
        install_missing()


@pytest.mark.parametrize(
    ("own_build", "its_version", "taken"),
    [
        ("--enable-shared", sys.version_info[:2], True),
        ("--enable-optimizations", sys.version_info[:2], False),
        ("--enable-shared", (3, 9), False),
    ],
    ids=["unoptimised", "optimised", "another version"],
)
def test_the_systems_python_replaces_only_a_slow_build_of_its_version(
    tmp_path, monkeypatch, own_build, its_version, taken
):
    monkeypatch.setattr("sysconfig.get_config_var", lambda _: own_build)
    assert not is_quicker(str(tmp_path / "python3"))
    program(tmp_path / "python3", f"echo '{its_version}'")
    assert is_quicker(str(tmp_path / "python3")) == taken


@pytest.fixture
def old_nats(bare_machine, monkeypatch):
    """The machine's own, on the PATH, beside an apt that finds nothing."""
    monkeypatch.setattr("workbench.unpacking.unpacked_root", lambda: bare_machine / "cache/got")
    monkeypatch.delenv("TENK_PROGRAMS_PATH")
    for name in ("postgres", "initdb", "apt-get", "apt-cache", "dpkg-deb"):
        program(bare_machine / name)
    program(bare_machine / "nats-server", "echo nats-server: v2.9.10")
    return bare_machine / "nats-server"


@pytest.mark.parametrize(("system", "end"), [("debian", "be reached"), ("ubuntu", "the PATH.")])
def test_where_no_newer_nats_can_be_had_its_version_is_named(old_nats, monkeypatch, system, end):
    monkeypatch.setattr("platform.freedesktop_os_release", lambda: {"ID": system})
    with pytest.raises(Fault, match=rf"nats-server 2\.15\.1 or later .*{end}$"):
        get_cluster_nats()
    assert find_cluster_nats() == old_nats


def test_a_newer_nats_stands_in_only_for_an_old_one_that_nobody_chose(old_nats, monkeypatch):
    newer = old_nats.parent / "cache/nats-server/usr/sbin/nats-server"
    newer.parent.mkdir(parents=True)
    for no_better in ("echo nats-server: v2.10.27", "exit 1"):
        program(newer, no_better)
        assert find_cluster_nats() == old_nats
    program(newer, "echo nats-server: v2.15.1")
    assert find_cluster_nats() == newer
    with monkeypatch.context() as chosen:
        chosen.setenv("TENK_PROGRAMS_PATH", str(old_nats.parent))
        assert find_cluster_nats() == old_nats
    program(old_nats, "echo nats-server: v2.15.1")
    assert find_cluster_nats() == old_nats


def test_a_nats_that_was_got_is_replaced_once_it_is_too_old(old_nats, monkeypatch):
    def offer(version):
        made = '"$3/usr/sbin/nats-server"'
        script = f"printf '#!/bin/sh\\necho {version}' >{made}; /bin/chmod +x {made}"
        program(old_nats.with_name("dpkg-deb"), f'/bin/mkdir -p "$3/usr/sbin"; {script}')

    monkeypatch.setattr("platform.freedesktop_os_release", lambda: {"ID": "debian"})
    program(old_nats.with_name("apt-get"), 'echo mirror; case "$*" in *download*) : >a.deb;; esac')
    offer("v2.10.27")
    with pytest.raises(Fault, match="Debian's is older"):
        get_cluster_nats()
    offer("v2.15.1")
    get_cluster_nats()
    assert find_cluster_nats() == old_nats.parent / "cache/nats-server/usr/sbin/nats-server"


async def test_up_asks_on_a_terminal_and_elsewhere_names_the_command(bare_machine):
    home, got = bare_machine, bare_machine / "nats-server"
    program(home / "postgres")
    program(home / "initdb")
    program(home / "brew", f'/bin/cp "$0" "{got}"')
    # The taken port stops `tenk up` at its next step, and so shows that it went on.
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = f"--port={taken.getsockname()[1]}"
        unasked = tenk(home, "up", port, typed="y\n", TENK_PROGRAMS_PATH=str(home))
        assert "Run `tenk setup`" in one_line_error(unasked)
        for answer, outcome in (("n\n", "tenk: Cannot find"), ("\n", r"tenk: Port \d+ is taken")):
            assert not got.exists()
            with Terminal(home, "up", port, TENK_PROGRAMS_PATH=str(home)) as terminal:
                await terminal.answer(r"find nats-server[\s\S]*now, with Homebrew\?", answer)
                await terminal.shows(outcome)
    got.unlink()
    assert str(got) in tenk(home, "setup", TENK_PROGRAMS_PATH=str(home)).stdout
