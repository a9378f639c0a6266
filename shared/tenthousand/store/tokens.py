"""Tokens are stored only as hashes."""

import hashlib


def token_hash(token: str) -> bytes:
    # A fast hash without salt is enough: a token is 256 random bits, and a transfer code, which
    # lasts ten minutes, is 71.
    return hashlib.sha256(token.encode()).digest()
