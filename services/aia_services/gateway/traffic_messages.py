"""What the monitor routes take and give. The command line reads these too."""

from pydantic import Field

from aia_shared.model import Authored, Record


class RowError(Record):
    index: int = Field(description="The exchange's place in the request, from 0.")
    error: str


class Taken(Record):
    """All that is accepted is stored. The five outcomes add up to `accepted`."""

    accepted: int
    sampled: int = 0
    unsampled: int = 0
    unobserved: int = Field(default=0, description="Its hour's cap was used up.")
    erased: int = Field(default=0, description="Its user was erased.")
    duplicate: int = Field(default=0, description="It was sent before, and counts once.")
    errors: tuple[RowError, ...] = ()


class ErasureRequest(Authored):
    user: str | int = Field(description="The id as it was sent with the traffic.")


class MonitorStatus(Record):
    name: str
    generation: str
    generations: tuple[str, ...]
    judges: tuple[str, ...]
    evidence: str
    framework: str
    framework_name: str = Field(description="As in GET /v1/frameworks/NAME.")
    backlog: int
    problem: str | None = Field(description="Why items are waiting, if they are.")
