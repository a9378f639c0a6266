import pytest

from tenthousand_cli.stack.child import Child
from tests.support.ports import free_port
from tests.support.stack import SERVICES


@pytest.fixture
async def probe_ports(idle_stack):
    """The stack is running, and each service has a metrics port."""
    ports = {service: free_port() for service in SERVICES}
    usual = idle_stack.settings
    idle_stack.settings = lambda metrics_port=None, **others: usual(**others).model_copy(
        update={"metrics_port": metrics_port}
    )
    for service, port in ports.items():
        await idle_stack.start(service, metrics_port=port)
    return ports


@pytest.fixture
def start_program(tmp_path):
    children = []

    def start(*command, **environment):
        child = Child(command[0].name, command, tmp_path / f"{len(children)}.log", environment)
        children.append(child)
        child.start()
        return child

    yield start
    for child in children:
        child.stop()
