"""A real Postgres and a real NATS for the tests, from local programs or in containers."""

import gc
import warnings
from contextlib import closing, contextmanager, suppress

import docker
from docker.errors import DockerException

from tenthousand_cli.stack.folder import claim_folder
from tenthousand_cli.stack.programs import find_programs, major_version, missing_programs
from tenthousand_cli.stack.servers import private_servers

POSTGRES_IMAGE = "postgres:17.6-alpine"
NATS_IMAGE = "nats:2.15.1-alpine"


def wants_containers(asked):
    return asked or (bool(missing_programs()) and docker_answers())


def docker_answers():
    # With no engine, the library leaves its socket open, which would fail whichever test ran next.
    with warnings.catch_warnings(action="ignore", category=ResourceWarning):
        with suppress(DockerException, OSError), closing(docker.from_env(timeout=5)) as client:
            return client.ping()
        gc.collect()
    return False


@contextmanager
def local_servers(path):
    with claim_folder(path) as folder, private_servers(folder) as servers:
        yield servers.database_url, servers.nats_url


@contextmanager
def container_servers():
    from testcontainers.community.nats import NatsContainer
    from testcontainers.community.postgres import PostgresContainer

    with (
        PostgresContainer(postgres_image(), driver=None) as postgres,
        NatsContainer(NATS_IMAGE, jetstream=True) as nats,
    ):
        yield postgres.get_connection_url(), nats.nats_uri()


def postgres_image():
    """The image matches the local Postgres's version, since pg_dump refuses a newer server."""
    if missing_programs():
        return POSTGRES_IMAGE
    return f"postgres:{major_version(find_programs().postgres)}-alpine"
