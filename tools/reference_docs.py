"""Writes the reference pages for commands, settings and metrics from the code.

python -m tools.reference_docs
"""

import pkgutil
from collections.abc import Iterable, Iterator
from importlib import import_module
from pathlib import Path

import typer
from prometheus_client.metrics import MetricWrapperBase
from pydantic import SecretStr
from pydantic_settings import BaseSettings

import aia_services
import aia_shared
from aia_safety._remote.connection import RemoteSettings
from aia_safety.cli import build_app
from aia_services.gateway.settings import GatewaySettings
from aia_services.monitoring.gauges import GAUGES
from aia_services.serving import PlatformSettings

REFERENCE = Path(__file__).parent.parent / "docs" / "reference"
_GENERATED = "`make docs` writes this page from the code."

# Read one by one where they are needed. A test checks that the source names no others.
SINGLE_VARIABLES = {
    "AIA_TARGET_API_KEY": "The key for a server given with `--target-url`.",
    "AIA_JUDGE_API_KEY": "The key for a server given with `--judge-url`.",
    "OPENAI_API_KEY": "The key for `openai:MODEL` with no URL.",
    "ANTHROPIC_API_KEY": "The key for `anthropic:MODEL` with no URL.",
    "AIA_MODEL_DIR": "A folder that holds the local judge's encoder, so that none is downloaded.",
    "AIA_HOME": "Where validations are saved. Unset, the user's data folder.",
    "AIA_MONITOR_KEY": "Keys the hashes of user ids in monitors. It must never change.",
    "AIA_WEBHOOK_SECRET": "Signs a monitor's webhooks, unless the monitor names another variable.",
}
SETTINGS: dict[str, type[BaseSettings]] = {
    "`aia serve` and `aia dead-letters`": PlatformSettings,
    "The gateway and `aia monitor`": GatewaySettings,
    "Commands with `--server`": RemoteSettings,
}


def _table(head: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    head = list(head)
    lines = [head, ["---"] * len(head), *rows]
    return "\n".join(
        "| " + " | ".join(c.replace("|", r"\|") for c in line) + " |" for line in lines
    )


def _helps(command, name: str, parent=None) -> Iterator[str]:
    context = typer.Context(command, parent, name, terminal_width=100, max_content_width=100)
    yield f"## {context.command_path}\n\n```text\n{command.get_help(context)}\n```"
    for inner_name, inner in getattr(command, "commands", {}).items():
        yield from _helps(inner, inner_name, context)


def _commands() -> list[str]:
    return ["# Commands", _GENERATED, *_helps(typer.main.get_command(build_app()), "aia")]


def _default(value: object) -> str:
    if isinstance(value, SecretStr):
        value = value.get_secret_value()
    if value is None or value in ("", (), []):
        return ""
    return f"`{str(value).lower() if isinstance(value, bool) else value}`"


def _settings() -> list[str]:
    singles = [(f"`{name}`", meaning) for name, meaning in SINGLE_VARIABLES.items()]
    parts = ["# Environment variables", _GENERATED, _table(("Variable", "Meaning"), singles)]
    for title, model in SETTINGS.items():
        rows = [
            (f"`AIA_{name.upper()}`", _default(field.default), field.description or "")
            for name, field in model.model_fields.items()
        ]
        parts += [f"## {title}", _table(("Variable", "Default", "Meaning"), rows)]
    return parts


def _declared_metrics() -> Iterator[tuple[str, str, Iterable[str], str]]:
    for package in (aia_shared, aia_services):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            for value in vars(import_module(module.name)).values():
                if isinstance(value, MetricWrapperBase):
                    (family,) = value.describe()
                    name = family.name + ("_total" if family.type == "counter" else "")
                    yield name, family.type, value._labelnames, family.documentation
    for name, (labels, meaning) in GAUGES.items():
        yield f"aia_monitor_{name}", "gauge", ("monitor", *labels), meaning


def _metrics() -> list[str]:
    rows = {
        (f"`{name}`", kind, ", ".join(labels), meaning)
        for name, kind, labels, meaning in _declared_metrics()
    }
    where = "Each service, the gateway and `aia monitor` serve theirs at `/metrics`."
    table = _table(("Metric", "Type", "Labels", "Meaning"), sorted(rows))
    return ["# Metrics", f"{where} {_GENERATED}", table]


def pages() -> dict[Path, str]:
    parts = {"commands.md": _commands(), "settings.md": _settings(), "metrics.md": _metrics()}
    return {REFERENCE / name: "\n\n".join(each) + "\n" for name, each in parts.items()}


if __name__ == "__main__":
    for path, page in pages().items():
        path.write_text(page, encoding="utf-8")
