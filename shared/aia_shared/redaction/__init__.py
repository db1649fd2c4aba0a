"""Masks personal details in text, and replaces ids by keyed hashes."""

from aia_shared.redaction.hashing import KeyedHash
from aia_shared.redaction.redactor import Redactor

__all__ = ["KeyedHash", "Redactor"]
