"""Turns the specs of judges into a panel."""

from collections.abc import Sequence

from aia_shared.endpoints import JudgeSpec, LocalSpec, RetryPolicy
from aia_shared.errors import InputError
from aia_shared.framework import Framework
from aia_shared.judges.base import Judge
from aia_shared.judges.cache import AnswerCache
from aia_shared.judges.llm import JudgeRequests, LlmJudge
from aia_shared.judges.local import LocalJudge
from aia_shared.judges.panel import Panel
from aia_shared.model import digest
from aia_shared.providers.connect import Endpoints
from aia_shared.telemetry import metrics


def fingerprint(spec: JudgeSpec, framework: Framework) -> str:
    """Changes with all that could change a verdict: the judge, its prompt and the rubric."""
    judge = (
        spec.screen if isinstance(spec, LocalSpec) else JudgeRequests(spec, framework).fingerprint
    )
    return digest(judge, framework.rubric_hash)


def assemble_panel(
    specs: Sequence[JudgeSpec],
    framework: Framework,
    endpoints: Endpoints,
    policy: RetryPolicy,
    concurrency: int,
    cache: AnswerCache | None = None,
) -> Panel:
    judges: list[Judge] = [
        _local_judge(spec, framework, policy)
        if isinstance(spec, LocalSpec)
        else LlmJudge(JudgeRequests(spec, framework), endpoints.get(spec, policy, concurrency))
        for spec in specs
    ]
    # A judge seated twice gives two opinions, so the second seat must not reuse the first's.
    prints = [fingerprint(spec, framework) for spec in specs]
    seats = [digest(each, prints[:seat].count(each)) for seat, each in enumerate(prints)]
    return Panel(judges, seats, framework, cache)


def _local_judge(spec: LocalSpec, framework: Framework, policy: RetryPolicy) -> LocalJudge:
    try:
        judge = LocalJudge(spec, framework)
    except InputError:
        metrics.mark_down(spec.label, policy.probe_interval)
        raise
    metrics.ENDPOINT_UP.labels(spec.label).set(1)
    return judge
