"""Builds an audit's report from the store."""

from collections import Counter
from pathlib import Path
from typing import Literal

from aia_shared.audits import Audit
from aia_shared.model import Record
from aia_shared.reports.results import result_of
from aia_shared.store import Store


class Counts(Record):
    planned: int
    scored: int = 0
    gated: int = 0
    inconclusive: int = 0
    pending: int = 0


class Report(Record):
    status: Literal["complete", "incomplete"]
    evidence: Literal["judged", "screening"]
    counts: Counts
    warnings: tuple[str, ...] = ()


async def build_report(store: Store, audit: Audit) -> Report:
    seen = Counter([result_of(c, audit.framework).status async for c in store.cases(audit.id)])
    counts = Counts.model_validate(
        {"planned": audit.planned or 0} | {str(k): n for k, n in seen.items()}
    )
    ended = counts.scored + counts.gated + counts.inconclusive
    complete = ended == counts.planned and counts.inconclusive * 20 <= counts.planned
    return Report(
        status="complete" if complete else "incomplete",
        evidence="screening" if audit.screening else "judged",
        counts=counts,
    )


async def write_folder(store: Store, audit: Audit, folder: Path) -> Report:
    report = await build_report(store, audit)
    with (folder / "results.jsonl").open("w", encoding="utf-8") as lines:
        async for case in store.cases(audit.id):
            lines.write(result_of(case, audit.framework).model_dump_json() + "\n")
    (folder / "report.json").write_text(report.model_dump_json(indent=2), encoding="utf-8")
    return report
