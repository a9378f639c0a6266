"""An HTTP client for the tests' own servers."""

import ssl

import httpx


def http_client(**options):
    """It trusts no certificate. None is ever shown, and reading the authorities' is slow."""
    return httpx.AsyncClient(verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT), **options)
