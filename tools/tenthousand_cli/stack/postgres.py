"""A private Postgres in the data folder."""

import os
import pwd
import shutil
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tenthousand.runtime.files import write_private
from tenthousand_cli.stack.child import Child
from tenthousand_cli.stack.folder import Folder
from tenthousand_cli.stack.ports import LOOPBACK
from tenthousand_cli.stack.programs import environment_for

USER = "tenk"


def database_url(folder: Folder) -> str:
    access = folder.access
    return (
        f"postgresql://{USER}:{access.postgres_password}@{LOOPBACK}:{access.postgres_port}/postgres"
    )


def cluster_version(folder: Folder) -> str | None:
    file = folder.path / "postgres" / "data" / "PG_VERSION"
    return file.read_text().strip() if file.exists() else None


@contextmanager
def postgres_server(folder: Folder, programs: Path) -> Iterator[Child]:
    """Create the cluster if there is none, and yield the server, not yet started."""
    home = folder.path / "postgres"
    home.mkdir(mode=0o700, exist_ok=True)
    user = _unprivileged_user()
    home_fd = os.open(home, os.O_RDONLY)
    # That user may not be allowed through the parent folders, as under /root, so it is given a path
    # through an open descriptor.
    reach = Path(f"/proc/self/fd/{home_fd}") if user and Path("/proc/self/fd").is_dir() else home

    def child(program: str, *arguments: str) -> Child:
        return Child(
            "Postgres",
            [programs / program, *arguments],
            folder.log("postgres"),
            environment_for(programs),
            stop_signal=signal.SIGINT,
            orphan_signal=signal.SIGQUIT,  # unlike SIGKILL, this stops the backends too
            user=user,
            keep_fds=(folder.lock_fd, home_fd),
        )

    try:
        if cluster_version(folder) is None:
            # Create it under another name, so that an interrupted start leaves no partial cluster.
            shutil.rmtree(home / "new", ignore_errors=True)
            write_private(home / "password", folder.access.postgres_password)
            _chown(home, user)
            child(
                "initdb",
                f"--pgdata={reach / 'new'}",
                f"--username={USER}",
                f"--pwfile={reach / 'password'}",
                *("--auth=scram-sha-256", "--encoding=UTF8", "--locale=C"),
            ).run()
            (home / "password").unlink()
            (home / "new").rename(home / "data")
        _chown(home, user)
        # We hold the folder's lock, so this file is stale even if its pid has been reused.
        (home / "data" / "postmaster.pid").unlink(missing_ok=True)
        yield child(
            "postgres",
            *("-D", str(reach / "data"), "-h", LOOPBACK, "-p", str(folder.access.postgres_port)),
            "--unix_socket_directories=",
            "--log_error_verbosity=terse",  # error details quote rows, which may hold seeds
            "--jit=off",
        )
    finally:
        os.close(home_fd)


def _unprivileged_user() -> pwd.struct_passwd | None:
    """Postgres refuses to run as root."""
    if os.geteuid() != 0:
        return None
    try:
        return pwd.getpwnam("postgres")
    except KeyError:
        return pwd.getpwnam("nobody")


def _chown(home: Path, user: pwd.struct_passwd | None) -> None:
    """Runs on every start, because a restored copy belongs to whoever copied it."""
    if user is not None:
        for path in (*home.rglob("*"), home):
            os.chown(path, user.pw_uid, user.pw_gid, follow_symlinks=False)
