"""A monitor's settings, as an operator writes them. docs/monitoring.md describes each."""

from typing import Annotated, Self

from pydantic import (
    AwareDatetime,
    Field,
    PositiveFloat,
    PositiveInt,
    StringConstraints,
    model_validator,
)

from aia_shared.drift import FEWEST
from aia_shared.endpoints import Url, VariableName
from aia_shared.model import Authored
from aia_shared.traffic.sampling import Sampling

MonitorName = Annotated[str, StringConstraints(pattern=r"^[a-z0-9][a-z0-9_-]{0,59}$")]


class BaselineConfig(Authored):
    """What drift is measured against: a period, or else the monitor's first replies."""

    first: Annotated[int, Field(ge=FEWEST, le=200_000)] = 5000
    since: AwareDatetime | None = None
    until: AwareDatetime | None = None
    # Only this model version's replies. Every version is compared with them.
    model: str | None = None

    @model_validator(mode="after")
    def _period_is_whole(self) -> Self:
        if (self.since is None) != (self.until is None):
            raise ValueError("give both since and until, or neither")
        if self.since and self.until and self.since >= self.until:
            raise ValueError("since must be before until")
        return self


class WebhookConfig(Authored):
    # May hold ${VARIABLE}, for an address that is a secret itself.
    url: Url
    secret_env: VariableName = "AIA_WEBHOOK_SECRET"


class MonitorConfig(Authored):
    # The operator's names. Left out, the file's defaults count.
    judges: tuple[str, ...] = ()
    framework: str | None = None
    # For traffic that comes without them. Left out, the judge infers them.
    context: str | None = None
    sensitivity: str | None = None
    sampling: Sampling = Sampling()
    baseline: BaselineConfig = BaselineConfig()
    keep_text_days: Annotated[PositiveFloat, Field(le=3650)] = 30
    # No traffic is taken while this many items wait for a judge.
    max_backlog: PositiveInt = 10_000
    concurrency: Annotated[int, Field(ge=1, le=1000)] = 8
    webhook: WebhookConfig | None = None
