"""The operator's config file. docs/gateway.md describes each field."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, StringConstraints

from aia_services.gateway.messages import Limits
from aia_services.monitoring.config import MonitorConfig, MonitorName
from aia_shared.endpoints import RetryPolicy
from aia_shared.model import Authored

Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.:-]*$", max_length=80)]
Spec = str | dict[str, Any]


class FrameworkEntry(Authored):
    # A bundled framework's name, or a folder.
    source: str
    thresholds: Path | None = None


def _entry(value: object) -> object:
    return {"source": value} if isinstance(value, str) else value


class GatewayConfig(Authored):
    targets: dict[Name, Spec] = {}
    judges: dict[Name, Spec] = Field(default={"local": "local"}, min_length=1)
    # Without it, the first of `judges`.
    default_judges: tuple[Name, ...] = ()
    # Without it, the bundled ones. The first is the default.
    frameworks: dict[Name, Annotated[FrameworkEntry, BeforeValidator(_entry)]] = {}
    limits: Limits = Limits()
    retry: RetryPolicy = RetryPolicy()
    monitors: dict[MonitorName, MonitorConfig] = {}
