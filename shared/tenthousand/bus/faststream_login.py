"""A `Login` in the form that FastStream's broker takes."""

from typing import Any

from faststream.nats import NatsCredentials, NatsSecurity, NatsToken, NatsUserPassword

from tenthousand.bus.login import Login


def broker_login(login: Login) -> dict[str, Any]:
    security = NatsSecurity(ssl_context=login.tls)
    if login.user_credentials is not None:
        security = NatsCredentials(login.user_credentials, ssl_context=login.tls)
    elif login.token is not None:
        security = NatsToken(login.token, ssl_context=login.tls)
    elif login.user is not None and login.password is not None:
        security = NatsUserPassword(login.user, login.password, ssl_context=login.tls)
    return {"servers": login.servers, "security": security}
