"""Parses JSON that a chatbot or a provider sent."""

import json
from typing import Any

import orjson


def loads(body: bytes | str) -> Any:
    """Accepts half an emoji and stray bytes, which orjson refuses. Raises ValueError."""
    try:
        return orjson.loads(body)
    except orjson.JSONDecodeError:
        text = body if isinstance(body, str) else body.decode("utf-8-sig", "replace")
        try:
            return json.loads(text)
        except RecursionError:
            raise ValueError("nested too deeply") from None
