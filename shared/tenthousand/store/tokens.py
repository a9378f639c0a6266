"""Tokens are stored only as hashes."""

import hashlib


def token_hash(token: str) -> bytes:
    # A token is 256 random bits, so a fast hash without salt is enough.
    return hashlib.sha256(token.encode()).digest()
