"""A private NATS server with JetStream in the data folder."""

from pathlib import Path

from tenthousand_cli.stack.child import Child
from tenthousand_cli.stack.folder import LOOPBACK, Folder, write_private
from tenthousand_cli.stack.programs import environment_for

USER = "tenk"


def nats_url(folder: Folder) -> str:
    return f"nats://{USER}:{folder.access.nats_password}@{LOOPBACK}:{folder.access.nats_port}"


def nats_server(folder: Folder, program: Path) -> Child:
    # The password goes in a file, since any user can read a command line.
    config = folder.path / "nats.conf"
    write_private(
        config,
        f'listen: "{LOOPBACK}:{folder.access.nats_port}"\n'
        f'authorization {{ user: "{USER}", password: "{folder.access.nats_password}" }}\n',
    )
    store = folder.path / "nats"
    store.mkdir(mode=0o700, exist_ok=True)
    return Child(
        "NATS",
        [program, "--config", config, "--jetstream", "--store_dir", store],
        folder.log("nats"),
        environment_for(program),
        keep_fds=(folder.lock_fd,),
    )
