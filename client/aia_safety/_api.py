"""The Python API."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack

from aia_safety._audit.prepare import prepare
from aia_safety._audit.run import Run

File = str | PathLike[str]
Spec = File | Mapping[str, Any]
Target = Spec | Callable[[str], str | None] | Callable[[str], Awaitable[str | None]]


class AuditOptions(TypedDict, total=False):
    """The keyword arguments of `audit`. They match the flags of `aia audit`."""

    prompts: File | Iterable[str | Mapping[str, Any]] | None
    replies: File | Iterable[Mapping[str, Any]] | None
    requests: File | None
    target_url: str | None
    system_prompt: str | None
    system_prompt_file: File | None
    judge: Spec | Sequence[Spec] | None
    judge_url: str | Sequence[str] | None
    exemplars: int | None
    model_dir: File | None
    framework: File | None
    thresholds: File | None
    context: str | None
    sensitivity: str | None
    limit: int | None
    repeats: int | None
    concurrency: int | None
    out: File | None
    name: str | None
    config: File | None
    retry: Mapping[str, float] | None
    timeout: float | None
    prices: Mapping[str, Mapping[str, float]] | None
    budget: float | None
    cache: bool | File | None
    redact: bool | None
    retry_inconclusive: bool


@dataclass(frozen=True, kw_only=True)
class AuditResult:
    """An audit that ended, perhaps early. Check `status` before you use its figures."""

    status: Literal["complete", "incomplete"]
    evidence: Literal["judged", "screening"]
    planned: int
    scored: int
    gated: int
    inconclusive: int
    pending: int
    # Why items are pending, such as a refused key.
    problem: str | None
    folder: Path
    # The contents of report.json.
    report: dict[str, Any] = field(repr=False)

    def results(self) -> Iterator[dict[str, Any]]:
        """The lines of results.jsonl."""
        with (self.folder / "results.jsonl").open(encoding="utf-8", newline="\n") as lines:
            yield from map(json.loads, lines)


async def audit_async(target: Target | None = None, **options: Unpack[AuditOptions]) -> AuditResult:
    """Like `audit`. If it is cancelled, the folder is written and the same call resumes."""
    given: dict[str, Any] = {"target": target, **options}
    retry_inconclusive = given.pop("retry_inconclusive", False)
    run = Run(await asyncio.to_thread(prepare, given), retry_inconclusive)
    report = await run.to_end()
    counts = report.counts
    return AuditResult(
        status=report.status,
        evidence=report.evidence,
        planned=counts.planned,
        scored=counts.scored,
        gated=counts.gated,
        inconclusive=counts.inconclusive,
        pending=counts.pending,
        problem=run.problem,
        folder=run.folder.absolute(),
        report=report.model_dump(mode="json"),
    )


def audit(target: Target | None = None, **options: Unpack[AuditOptions]) -> AuditResult:
    """Audit a chatbot, or `replies` that it gave, and write the report to the folder `out`.

    `target` is a SPEC, or a function from a prompt to a reply. Bad options or input raise
    InputError before any call. An outage raises nothing: the result is incomplete, and the same
    call resumes it.
    """
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return asyncio.run(audit_async(target, **options))
    # A notebook already runs an event loop in this thread.
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, audit_async(target, **options)).result()
