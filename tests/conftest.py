from hypothesis import HealthCheck, settings

from tenthousand_cli.stack.programs import missing_programs
from tests.support.servers import wants_containers

pytest_plugins = [
    "tests.support.fixtures",
    "tests.support.issuer",
    "tests.support.parallel",
    "tests.support.sharing",
]

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--containers", action="store_true", help="run Postgres and NATS in Docker")


def pytest_collection_modifyitems(config, items):
    """`tenk up` runs local programs, so a machine that has only Docker cannot test it."""
    if missing_programs() and wants_containers(config.getoption("--containers")):
        impossible = [item for item in items if item.get_closest_marker("local_programs")]
        config.hook.pytest_deselected(items=impossible)
        items[:] = [item for item in items if item not in impossible]
