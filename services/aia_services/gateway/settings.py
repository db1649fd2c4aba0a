"""The gateway's settings, from the environment."""

import ipaddress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from pydantic import Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from aia_shared.errors import InputError
from aia_shared.yamlfile import read_text

S = TypeVar("S", bound=BaseSettings)
MIN_TOKEN_LENGTH = 16


class GatewaySettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="AIA_", env_ignore_empty=True, frozen=True)

    host: str = Field(
        default="127.0.0.1",
        description="The address to listen on. Without a token it must be a loopback address.",
    )
    port: int = Field(default=8080, ge=1, le=65535, description="The port to listen on.")
    config: Path | None = Field(
        default=None,
        description="The YAML file that names targets, judges, frameworks, limits and monitors.",
    )
    read_tokens: SecretStr | None = Field(
        default=None, description="Tokens that may read, separated by commas or spaces."
    )
    write_tokens: SecretStr | None = Field(
        default=None, description="Tokens that may read and write, separated by commas or spaces."
    )
    read_tokens_file: Path | None = Field(
        default=None, description="A file of more read tokens, one a line."
    )
    write_tokens_file: Path | None = Field(
        default=None, description="A file of more write tokens, one a line."
    )
    model_dir: Path | None = Field(
        default=None,
        description="The folder of the local judge's encoder, as the judging services see it.",
    )


@dataclass(frozen=True, repr=False)
class Tokens:
    read: tuple[str, ...]
    write: tuple[str, ...]

    def __bool__(self) -> bool:
        return bool(self.read or self.write)


def read_settings(**overrides: Any) -> GatewaySettings:
    return read_environment(GatewaySettings, **overrides)


def read_environment(model: type[S], **overrides: Any) -> S:
    """An override that is None was not given."""
    try:
        return model(**{k: v for k, v in overrides.items() if v is not None})
    except ValidationError as error:
        problems = error.errors(include_input=False)
        lines = (f"AIA_{str(problem['loc'][0]).upper()}: {problem['msg']}" for problem in problems)
        raise InputError("\n".join(lines)) from None


def read_tokens(settings: GatewaySettings) -> Tokens:
    """Refuses settings that would leave the gateway open to other machines."""
    tokens = Tokens(
        read=_tokens("AIA_READ_TOKENS", settings.read_tokens, settings.read_tokens_file),
        write=_tokens("AIA_WRITE_TOKENS", settings.write_tokens, settings.write_tokens_file),
    )
    if set(tokens.read) & set(tokens.write):
        raise InputError("A read token is also a write token. Give each its own value.")
    if not tokens and not is_loopback(settings.host):
        raise InputError(
            f"Without a token the gateway listens on loopback only, not on {settings.host}. "
            "Set AIA_WRITE_TOKENS or AIA_WRITE_TOKENS_FILE."
        )
    return tokens


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _tokens(variable: str, listed: SecretStr | None, file: Path | None) -> tuple[str, ...]:
    texts = {}
    if listed is not None:
        texts[variable] = listed.get_secret_value()
    if file is not None:
        texts[f"{variable}_FILE"] = read_text(file)
    tokens: list[str] = []
    for name, text in texts.items():
        found = text.replace(",", " ").split()
        # A secret that failed to mount must not pass for a wish to run without tokens.
        if not found:
            raise InputError(f"{name} holds no token. Put one there, or unset it.")
        if any(token.startswith("#") for token in found):
            raise InputError(f"{name} takes no comments: each word would be a token. Remove them.")
        if not all(len(t) >= MIN_TOKEN_LENGTH and t.isascii() and t.isprintable() for t in found):
            raise InputError(
                f"{name}: a token needs {MIN_TOKEN_LENGTH} or more ASCII characters. "
                "Make one with `openssl rand -hex 32`."
            )
        tokens += found
    return tuple(tokens)
