from tests.support.guards import gateway_with  # noqa: F401
