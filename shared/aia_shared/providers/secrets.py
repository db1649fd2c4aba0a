"""Reads the keys that a spec names from the environment."""

import os

from aia_shared.endpoints import VARIABLE, ModelSpec
from aia_shared.errors import InputError

HOSTED_KEYS = {"openai": "OPENAI_API_KEY", "anthropic": "ANTHROPIC_API_KEY"}


class Secrets:
    def __init__(self, label: str) -> None:
        self._label = label
        self.used: list[str] = []

    def read(self, variable: str) -> str:
        value = os.environ.get(variable, "").strip()
        if not value:
            raise InputError(f"{self._label} needs the environment variable {variable}. Set it.")
        if not (value.isascii() and value.isprintable()):
            raise InputError(
                f"{variable} holds a line break or a non-ASCII character. Set it anew."
            )
        self.used.append(value)
        return value

    def fill(self, template: str) -> str:
        return VARIABLE.sub(lambda match: self.read(match[1]), template)

    def api_key(self, spec: ModelSpec) -> str | None:
        return self.read(variable) if (variable := key_variable(spec)) else None


def key_variable(spec: ModelSpec) -> str | None:
    """A provider's own key goes to that provider alone, never to a URL that was given."""
    return spec.api_key_env or (None if spec.url else HOSTED_KEYS[spec.kind])
