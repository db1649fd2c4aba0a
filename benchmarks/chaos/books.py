"""Reads what a run left in its store, and compares two runs."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import orjson

from aia_services.reporter import REPORTS
from aia_shared.audits import Audit
from aia_shared.events import FINAL_STATUS, decode
from aia_shared.reports.results import result_of
from aia_shared.store import Store

_COMPARED = {"prompt", "response", "status", "reason", "risks", "levels", "zones", "evidence"}


@dataclass
class Books:
    # By row id.
    results: dict[str, dict[str, Any]] = field(default_factory=dict)
    endings: Counter[str] = field(default_factory=Counter)
    # Status and counts of each stored report.
    reports: list[dict[str, Any]] = field(default_factory=list)


class Differences(NamedTuple):
    lost: int
    counted_twice: int
    changed: int


async def read_books(store: Store, audit: Audit) -> Books:
    books = Books()
    async for case in store.cases(audit.id):
        outcomes = [decode(v) for key, v in case.records.items() if key.startswith("outcome/")]
        if case.state in FINAL_STATUS.values():
            books.endings[case.item.row_id] += sum(type(o) in FINAL_STATUS for o in outcomes)
        result = result_of(case, audit.framework)
        books.results[result.id] = result.model_dump(include=_COMPARED)
    async for _, body in store.documents(REPORTS, f"{audit.id}/"):
        report = orjson.loads(body)
        books.reports.append({"status": report["status"], "counts": report["counts"]})
    return books


def compare(expected: Books, found: Books) -> Differences:
    once = [id for id, endings in found.endings.items() if endings == 1]
    return Differences(
        lost=sum(not found.endings[id] for id in expected.results),
        counted_twice=sum(endings > 1 for endings in found.endings.values()),
        changed=sum(found.results[id] != expected.results.get(id) for id in once),
    )
