"""Hashes that nobody without the key can check a guess against."""

import hmac

import orjson


class KeyedHash:
    def __init__(self, key: bytes, scope: str = "") -> None:
        """One value has unrelated hashes in two scopes."""
        self._key = hmac.digest(key, scope.encode(), "sha256")

    def __call__(self, purpose: str, *parts: str | None) -> str:
        return hmac.digest(self._key, orjson.dumps([purpose, *parts]), "sha256").hex()[:32]
