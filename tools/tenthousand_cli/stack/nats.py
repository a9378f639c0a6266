"""A private NATS server with JetStream in the data folder."""

import json
import os
import signal
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import psutil

from tenthousand.app.nats_users import set_services_user
from tenthousand.runtime.files import write_private
from tenthousand_cli.stack.child import Child
from tenthousand_cli.stack.folder import USERS_FILE, Folder
from tenthousand_cli.stack.ports import LOOPBACK
from tenthousand_cli.stack.programs import environment_for

USER = "tenk"
RELOAD_TIMEOUT_S = 5


def nats_url(folder: Folder) -> str:
    password = quote(folder.access.nats_password, safe="")
    return f"nats://{USER}:{password}@{LOOPBACK}:{folder.access.nats_port}"


def nats_server(folder: Folder, program: Path) -> Child:
    set_services_user(folder.path / USERS_FILE, nats_url(folder))
    config, store = folder.path / "nats.conf", folder.path / "nats"
    store.mkdir(mode=0o700, exist_ok=True)
    # These go in a file, not in flags: a reload turns JetStream off unless the file enables it.
    write_private(
        config,
        f'listen: "{LOOPBACK}:{folder.access.nats_port}"\n'
        f"pid_file: {_quoted(folder.path / 'nats.pid')}\n"
        f"jetstream {{ store_dir: {_quoted(store)} }}\n"
        f'authorization {{ include "{USERS_FILE}" }}\n',
    )
    return Child(
        "NATS",
        [program, "--config", config],
        folder.log("nats"),
        environment_for(program),
        keep_fds=(folder.lock_fd,),
    )


def reload_private_server(users: Path) -> bool:
    """Make the private NATS that uses this users file reload it. False if none is running."""
    folder = users.absolute().parent
    with suppress(OSError, ValueError, psutil.Error):
        server = psutil.Process(int((folder / "nats.pid").read_text()))
        if str(folder / "nats.conf") in server.cmdline():  # the pid may have been reused
            with (folder / "logs" / "nats.log").open("rb") as log:
                log.seek(0, os.SEEK_END)
                server.send_signal(signal.SIGHUP)
                said, deadline_s = b"", time.monotonic() + RELOAD_TIMEOUT_S
                while time.monotonic() < deadline_s:
                    if b"Reloaded server configuration" in (said := said + log.read()):
                        return True
                    time.sleep(0.02)
    return False


def _quoted(path: Path) -> str:
    return json.dumps(str(path), ensure_ascii=False)
