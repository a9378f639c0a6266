"""An HTTP client for the tests' own servers."""

import ssl

import httpx


def http_client(**options):
    """Loads no CA certificates, since that is slow and the tests use plain HTTP."""
    return httpx.AsyncClient(verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT), **options)
