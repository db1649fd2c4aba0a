"""Base classes of the data models, and the digest that ids and fingerprints use."""

import hashlib
from typing import Any

import orjson
from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    """Data that we wrote. Unknown fields are ignored, so that a newer writer breaks no reader."""

    model_config = ConfigDict(frozen=True, extra="ignore")


class Authored(BaseModel):
    """Data that a person wrote. An unknown field is most likely a typo, so it is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


def digest(*parts: Any) -> str:
    """Hash JSON values to 24 hex digits, whatever the order of their keys."""
    encoded = orjson.dumps(parts, option=orjson.OPT_SORT_KEYS | orjson.OPT_NON_STR_KEYS)
    return hashlib.sha256(encoded).hexdigest()[:24]
