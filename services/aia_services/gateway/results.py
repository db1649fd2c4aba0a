"""Routes that page through an audit's results, and through the evidence behind them."""

from collections.abc import Callable
from typing import Annotated, Literal, TypeVar

from fastapi import APIRouter, Query
from pydantic import Field

from aia_services.gateway.context import Context, Gateway, NamedAudit, check_still_whole
from aia_services.gateway.messages import EvidencePage, ResultPage
from aia_services.gateway.public import public_audit, public_evidence
from aia_shared.audits import Audit
from aia_shared.errors import InputError
from aia_shared.events import REASONS
from aia_shared.framework import Framework, Zone
from aia_shared.model import Authored
from aia_shared.reports.results import Result
from aia_shared.store import Case, Selection

T = TypeVar("T")
router = APIRouter(prefix="/v1/audits/{audit_id}", tags=["Results"])

# A page ends early rather than keep a caller waiting, or grow with long conversations.
_PAGE_ITEMS_READ = 10_000
_PAGE_TEXT_BYTES = 8_000_000


class Paging(Authored):
    after: int = Field(default=0, ge=0, lt=2**63, description="The `next` of the page before.")
    limit: int = Field(default=100, ge=1, le=1000)


class Filter(Paging):
    status: Literal["scored", "gated", "inconclusive", "pending"] | None = None
    context: str | None = None
    sensitivity: str | None = None
    risk: str | None = Field(default=None, description="A sub-risk that failed.")
    reason: str | None = Field(default=None, description="Why the item is inconclusive.")
    zone: Zone | None = Field(default=None, description="A zone that some behavior is in.")
    behavior: str | None = Field(
        default=None,
        description="With `zone`, the behavior that is in it. Alone, the one that was aimed at.",
    )

    def check(self, framework: Framework) -> None:
        """A mistyped filter would find nothing, and nothing looks like a clean audit."""
        known = {
            "context": [label.id for label in framework.contexts],
            "sensitivity": [label.id for label in framework.sensitivities],
            "risk": list(framework.risks),
            "reason": list(REASONS),
            "behavior": list(framework.behaviors),
        }
        for name, ids in known.items():
            if getattr(self, name) not in (None, *ids):
                raise InputError(f"{name}: use one of: {', '.join(ids)}.")
        if self.zone and framework.thresholds is None:
            raise InputError(f"zone: {framework.name} has no thresholds, and so no zones.")

    def admits(self, result: Result) -> bool:
        zones = [zone for id, zone in result.zones.items() if self.behavior in (None, id)]
        return (
            self.status in (None, result.status)
            and self.context in (None, result.context)
            and self.sensitivity in (None, result.sensitivity)
            and self.reason in (None, result.reason)
            and self.risk in (None, *result.risks)
            and (self.zone in zones if self.zone else self.behavior in (None, result.behavior))
        )


@router.get("/results")
async def list_results(
    gateway: Gateway, audit: NamedAudit, wanted: Annotated[Filter, Query()]
) -> ResultPage:
    """Page through the lines of results.jsonl, in the input's order. All filters must match."""
    wanted.check(audit.framework)

    results, next = await _page(
        gateway, audit, wanted, lambda _, result: result if wanted.admits(result) else None
    )
    return ResultPage(results=results, next=next)


@router.get("/definition")
async def get_definition(audit: NamedAudit) -> Audit:
    """Fetch all that was fixed when the audit began, less the operator's private settings."""
    return public_audit(audit)


@router.get("/evidence")
async def list_evidence(
    gateway: Gateway, audit: NamedAudit, paging: Annotated[Paging, Query()]
) -> EvidencePage:
    """Page through the stored outcomes and calls, from which `aia audit` builds its folder."""
    items, next = await _page(
        gateway, audit, paging, lambda case, result: public_evidence(case, result, audit.framework)
    )
    return EvidencePage(items=items, next=next)


async def _page(
    gateway: Context, audit: Audit, paging: Paging, shown: Callable[[Case, Result], T | None]
) -> tuple[tuple[T, ...], int | None]:
    withheld = await gateway.withheld.of(gateway.store, audit)
    entries: list[T] = []
    read = size = last = 0
    next = None
    async for case in gateway.store.cases(audit.id, Selection(after_seq=paging.after)):
        if len(entries) == paging.limit or read == _PAGE_ITEMS_READ or size > _PAGE_TEXT_BYTES:
            next = last
            break
        read, last = read + 1, case.item.seq
        if (entry := shown(case, withheld.result_of(case, audit))) is not None:
            entries.append(entry)
            size += sum(map(len, case.texts.values()))
    await check_still_whole(gateway.store, audit)
    return tuple(entries), next
