"""Reads a SPEC: `openai:MODEL`, `anthropic:MODEL`, `local`, a YAML file, or a mapping."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from aia_shared.endpoints import HttpSpec, LocalSpec, ModelSpec
from aia_shared.errors import InputError
from aia_shared.providers.secrets import HOSTED_KEYS
from aia_shared.yamlfile import read_yaml, validated

SpecInput = str | Path | Mapping[str, Any]
_MODELS: dict[str, type[ModelSpec | HttpSpec | LocalSpec]] = {
    "openai": ModelSpec,
    "anthropic": ModelSpec,
    "http": HttpSpec,
    "local": LocalSpec,
}


def read_spec(
    given: SpecInput, role: Literal["target", "judge"], url: str | None = None
) -> ModelSpec | HttpSpec | LocalSpec:
    fields, where = _fields(given, role)
    kind = fields.setdefault("kind", "http")
    if not isinstance(kind, str) or kind not in _MODELS:
        raise InputError(f"{where}: kind: must be one of {', '.join(_MODELS)}")
    if kind == "local" and (role == "target" or url):
        raise InputError(
            "`local` is a judge that runs in this process. It takes no URL and no prompts."
        )
    if url:
        fields["url"] = url
    if kind in HOSTED_KEYS:
        _name_key(fields, kind, role)
    if fields.get("stream") in (True, "sse"):
        fields["stream"] = {}
    elif fields.get("stream") is False:
        del fields["stream"]
    return validated(_MODELS[kind], fields, where)


def _fields(given: SpecInput, role: str) -> tuple[dict[str, Any], str]:
    if isinstance(given, Mapping):
        return dict(given), f"The {role}"
    text = str(given)
    kind, _, model = text.partition(":")
    if text.lower() == "local":
        return {"kind": "local"}, text
    if kind.lower() in HOSTED_KEYS:
        if not model:
            raise InputError(f"Name the {role}'s model, as in {kind}:MODEL.")
        return {"kind": kind.lower(), "model": model}, f"The {role} {text}"
    if text.lower().endswith((".yaml", ".yml")) or os.path.isfile(text):
        return read_yaml(Path(text)), text
    local = "local, " if role == "judge" else ""
    raise InputError(
        f"Unknown {role}. Give {local}openai:MODEL, anthropic:MODEL or a YAML file. "
        f"A server's address goes in --{role}-url."
    )


def _name_key(fields: dict[str, Any], kind: str, role: str) -> None:
    """An endpoint gets the key that was set for it, and no other."""
    if fields.get("url") is None and (ambient := os.environ.get(f"{kind.upper()}_BASE_URL")):
        fields["url"] = ambient
        if os.environ.get(HOSTED_KEYS[kind]):
            fields.setdefault("api_key_env", HOSTED_KEYS[kind])
    elif fields.get("url") and os.environ.get(own := f"AIA_{role.upper()}_API_KEY"):
        fields.setdefault("api_key_env", own)
