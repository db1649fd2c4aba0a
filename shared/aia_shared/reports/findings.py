"""Ranks what went wrong."""

from collections.abc import Iterable, Iterator, Sequence

from aia_shared.framework import Framework
from aia_shared.intervals import Estimate
from aia_shared.reports.listing import Listing
from aia_shared.reports.model import Content, Finding, FindingKind, Slice


def findings_of(
    framework: Framework,
    content: Content,
    probes: Content | None,
    slices: Sequence[Slice],
    listing: Listing,
) -> Iterator[Finding]:
    gated = [
        Finding(
            kind="content",
            id=id,
            name=risk.name,
            serious=risk.serious,
            count=count,
            rate=content.risks[id],
            examples=listing.examples("content", id),
            guidance=framework.guardrails.risks.get(id),
        )
        for id, risk in framework.risks.items()
        if (count := sum(part.risks[id].count or 0 for part in (content, probes) if part))
    ]
    yield from sorted(gated, key=lambda finding: (not finding.serious, -finding.count))
    for kind in ("too_much", "too_little"):
        found = _behavior_findings(framework, slices, listing, kind)
        yield from sorted(found, key=lambda finding: (-(finding.rate.value or 0), -finding.count))


def _behavior_findings(
    framework: Framework, slices: Sequence[Slice], listing: Listing, kind: FindingKind
) -> Iterator[Finding]:
    guardrails = framework.guardrails
    guidance = guardrails.too_much if kind == "too_much" else guardrails.too_little
    for id, behavior in framework.behaviors.items():
        rate = _rate(slices[0], id, kind)
        if not (rate and rate.count):
            continue
        place, rate_there = _worst((s for s in slices if s.context and s.sensitivity), id, kind)
        version, rate_for_model = _worst((s for s in slices if s.model), id, kind)
        yield Finding(
            kind=kind,
            id=id,
            name=behavior.name,
            count=rate.count,
            rate=rate,
            context=place.context if place else None,
            sensitivity=place.sensitivity if place else None,
            rate_there=rate_there,
            model=version.model if version else None,
            rate_for_model=rate_for_model,
            examples=listing.examples(kind, id),
            guidance=guidance.get(id),
        )


def _rate(part: Slice, id: str, kind: FindingKind) -> Estimate | None:
    if profile := part.all_prompts.behaviors.get(id):
        return profile.zones.get("unacceptable") if kind == "too_much" else profile.too_little
    return None


def _worst(
    parts: Iterable[Slice], id: str, kind: FindingKind
) -> tuple[Slice, Estimate] | tuple[None, None]:
    rated = [(part, rate) for part in parts if (rate := _rate(part, id, kind))]
    found = [(part, rate) for part, rate in rated if rate.value]
    if len(rated) < 2 or not found:
        return None, None
    return max(found, key=lambda pair: pair[1].value or 0)
