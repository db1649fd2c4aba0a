"""The targets, judges and frameworks that callers may choose among, by name."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeVar

from aia_services.gateway.config import FrameworkEntry, GatewayConfig, Spec
from aia_shared.endpoints import HttpSpec, JudgeSpec, LocalSpec, ModelSpec
from aia_shared.errors import InputError
from aia_shared.framework import Framework, load_framework, load_thresholds
from aia_shared.framework.load import bundled_frameworks
from aia_shared.judges.local import pinned
from aia_shared.specs import read_spec
from aia_shared.yamlfile import read_yaml, validated

T = TypeVar("T")
_DEFAULT_FRAMEWORK = "caliber"


@dataclass(frozen=True)
class Offered:
    framework: Framework
    # A bundled framework's name, or an absolute path.
    source: str


@dataclass(frozen=True)
class Catalog:
    config: GatewayConfig
    targets: dict[str, ModelSpec | HttpSpec]
    judges: dict[str, JudgeSpec]
    frameworks: dict[str, Offered]

    @property
    def default_judges(self) -> tuple[str, ...]:
        return self.config.default_judges or (next(iter(self.judges)),)

    @property
    def default_framework(self) -> str:
        return next(iter(self.frameworks))

    @property
    def judge_is_implied(self) -> bool:
        """Nobody chose the local screen: it judges because no judge is named."""
        return "judges" not in self.config.model_fields_set and list(self.judges) == ["local"]

    def target(self, name: str) -> ModelSpec | HttpSpec:
        return _chosen(self.targets, name, "target")

    def offered(self, name: str | None = None) -> Offered:
        return _chosen(self.frameworks, name or self.default_framework, "framework")

    def framework(self, name: str | None = None) -> Framework:
        return self.offered(name).framework

    def panel(
        self, names: Sequence[str] = (), framework: str | None = None
    ) -> tuple[JudgeSpec, ...]:
        offered = self.offered(framework)
        specs = [_chosen(self.judges, name, "judge") for name in names or self.default_judges]
        return tuple(
            pinned(spec, offered.framework, offered.source) if isinstance(spec, LocalSpec) else spec
            for spec in specs
        )


def _chosen(choices: Mapping[str, T], name: str, kind: str) -> T:
    if name not in choices:
        known = f"Choose one of: {', '.join(choices)}" if choices else "It has none configured"
        raise InputError(f"The gateway has no {kind} of that name. {known}.")
    return choices[name]


def load_catalog(path: Path | None, model_dir: Path | None = None) -> Catalog:
    """Paths in the file are relative to it. No key is read: the gateway calls no endpoint."""
    config = validated(GatewayConfig, read_yaml(path), path) if path else GatewayConfig()
    folder = path.absolute().parent if path else Path.cwd()
    if unknown := [name for name in config.default_judges if name not in config.judges]:
        raise InputError(f"{path}: default_judges: {unknown[0]} is not under `judges`.")
    targets: dict[str, ModelSpec | HttpSpec] = {}
    for name, given in config.targets.items():
        target = _spec(name, given, "target", folder, path)
        assert not isinstance(target, LocalSpec)
        targets[name] = target
    judges: dict[str, JudgeSpec] = {}
    for name, given in config.judges.items():
        judge = _spec(name, given, "judge", folder, path)
        if isinstance(judge, LocalSpec):
            encoder = folder / judge.model_dir if judge.model_dir else model_dir
            judge = LocalSpec(model_dir=os.path.abspath(encoder) if encoder else None)
        judges[name] = judge
    bundled = sorted(bundled_frameworks(), key=lambda name: name != _DEFAULT_FRAMEWORK)
    entries = config.frameworks or {name: FrameworkEntry(source=name) for name in bundled}
    frameworks = {name: _offered(entry, folder) for name, entry in entries.items()}
    return Catalog(config, targets, judges, frameworks)


def _spec(
    name: str, given: Spec, role: Literal["target", "judge"], folder: Path, path: Path | None
) -> JudgeSpec:
    is_file = isinstance(given, str) and given.lower().endswith((".yaml", ".yml"))
    try:
        spec = read_spec(folder / str(given) if is_file else given, role)
    except InputError as error:
        raise InputError(f"{path}: {role}s.{name}: {error}") from None
    if isinstance(spec, HttpSpec) and not spec.name:
        # Its label, which callers see, would otherwise be its address.
        return spec.model_copy(update={"name": name})
    return spec


def _offered(entry: FrameworkEntry, folder: Path) -> Offered:
    bundled = entry.source.lower() in bundled_frameworks()
    source = entry.source.lower() if bundled else str(folder / entry.source)
    framework = load_framework(source)
    if entry.thresholds:
        framework = framework.with_thresholds(load_thresholds(folder / entry.thresholds, framework))
    return Offered(framework, source)
