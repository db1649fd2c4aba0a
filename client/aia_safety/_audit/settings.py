"""An audit's options, from flags or arguments laid over a config file."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BeforeValidator, Field, PositiveFloat, PositiveInt

from aia_shared.endpoints import (
    HttpSpec,
    JudgeSpec,
    LocalSpec,
    ModelSpec,
    Price,
    RemoteSpec,
    RetryPolicy,
)
from aia_shared.errors import InputError
from aia_shared.framework import Framework
from aia_shared.framework.load import bundled_frameworks
from aia_shared.judges.local import pinned
from aia_shared.model import Authored
from aia_shared.specs import read_spec
from aia_shared.yamlfile import read_text, read_yaml, validated

S = TypeVar("S", bound=RemoteSpec)


def _listed(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


def _named(value: object) -> object:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


Spec = Annotated[str | dict[str, Any], BeforeValidator(_named)]


class Settings(Authored):
    """The fields of a config file. docs/configuration.md describes each."""

    target: Spec | None = None
    target_url: str | None = None
    system_prompt: str | None = None
    system_prompt_file: Path | None = None
    prompts: Path | None = None
    replies: Path | None = None
    requests: Path | None = None
    judge: Annotated[tuple[Spec, ...], BeforeValidator(_listed), Field(min_length=1)] = ("local",)
    judge_url: Annotated[tuple[str, ...], BeforeValidator(_listed)] = ()
    exemplars: Annotated[int, Field(ge=0)] | None = None
    model_dir: Path | None = None
    framework: Annotated[str, BeforeValidator(_named)] = "caliber"
    thresholds: Path | None = None
    context: str | None = None
    sensitivity: str | None = None
    limit: PositiveInt | None = None
    repeats: Annotated[int, Field(ge=1, le=1000)] = 1
    concurrency: Annotated[int, Field(ge=1, le=1000)] = 8
    out: Path = Path("aia-audit")
    name: str | None = None
    retry: RetryPolicy = RetryPolicy()
    timeout: PositiveFloat | None = None
    prices: dict[str, Price] = {}
    budget: PositiveFloat | None = None
    cache: bool | Path = True
    redact: bool = False

    def target_spec(self) -> ModelSpec | HttpSpec:
        if self.target is None:
            raise InputError("Say what to audit: --target SPEC, or --replies FILE.")
        spec = read_spec(self.target, "target", self.target_url)
        assert not isinstance(spec, LocalSpec)
        system = self.system_prompt
        if self.system_prompt_file and not (system := read_text(self.system_prompt_file).strip()):
            raise InputError(
                f"{self.system_prompt_file} is empty. Fill it in, or drop --system-prompt to "
                "audit the chatbot without one."
            )
        return self._completed(spec, {"system_prompt": system and system.strip()})

    def judge_specs(self, framework: Framework) -> tuple[JudgeSpec, ...]:
        specs: list[JudgeSpec] = []
        for given, url in zip(self.judge, self._judge_urls(), strict=True):
            spec = read_spec(given, "judge", url)
            if isinstance(spec, LocalSpec):
                folder = self.model_dir or spec.model_dir or os.environ.get("AIA_MODEL_DIR")
                spec = LocalSpec(model_dir=os.path.abspath(folder) if folder else None)
                bundled = self.framework.lower() in bundled_frameworks()
                where = self.framework if bundled else os.path.abspath(self.framework)
                specs.append(pinned(spec, framework, where))
            else:
                specs.append(self._completed(spec, {"exemplars": self.exemplars}))
        return tuple(specs)

    def _judge_urls(self) -> list[str | None]:
        """One URL serves the `openai:` judges, or else the others. Several pair up in order."""
        kinds = [str(given).partition(":")[0].lower() for given in self.judge]
        remote = [seat for seat, kind in enumerate(kinds) if kind != "local"]
        if len(self.judge_url) == 1 and remote:
            seats = [seat for seat in remote if kinds[seat] == "openai"] or remote
            urls = dict.fromkeys(seats, self.judge_url[0])
        elif len(self.judge_url) in (0, len(remote)):
            urls = dict(zip(remote, self.judge_url, strict=False))
        elif remote:
            raise InputError("Give --judge-url once, or once for each judge but `local`, in order.")
        else:
            raise InputError("--judge-url needs an LLM judge. Add --judge openai:MODEL.")
        return [urls.get(seat) for seat in range(len(kinds))]

    def _completed(self, spec: S, fields: dict[str, Any]) -> S:
        fields |= {"timeout": self.timeout, "price": self.prices.get(spec.label)}
        given = {name: value for name, value in fields.items() if value is not None}
        return validated(type(spec), dict(spec) | given, spec.label)


def read_settings(options: Mapping[str, Any]) -> Settings:
    """`options` may name a `config` file. An option that is None was not given."""
    given = {name: value for name, value in options.items() if value is not None}
    stored = _config(Path(given.pop("config"))) if "config" in given else {}
    # A flag replaces what the file says on the same matter, whichever field says it.
    for flag, fields in _REPLACES.items():
        for field in fields if flag in given else ():
            stored.pop(field, None)
    return validated(Settings, stored | given, "Options")


_REPLACES = {
    "target": ("replies", "requests", "target_url"),
    "replies": (
        "target",
        "target_url",
        "prompts",
        "system_prompt",
        "system_prompt_file",
        "repeats",
    ),
    "system_prompt": ("system_prompt_file",),
    "judge": ("judge_url",),
}


def _config(path: Path) -> dict[str, Any]:
    """The file's fields, with its paths taken as relative to the file."""
    settings = validated(Settings, read_yaml(path), path)

    def beside(value: object) -> object:
        if isinstance(value, tuple):
            return [beside(each) for each in value]
        is_file = isinstance(value, str) and value.lower().endswith((".yaml", ".yml"))
        return path.parent / str(value) if is_file or isinstance(value, Path) else value

    fields = {name: getattr(settings, name) for name in settings.model_fields_set}
    for name, value in fields.items():
        if isinstance(value, Path) or name in ("target", "judge"):
            fields[name] = beside(value)
    if settings.framework.lower() not in bundled_frameworks():
        fields["framework"] = path.parent / settings.framework
    return fields
