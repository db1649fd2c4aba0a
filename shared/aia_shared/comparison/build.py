"""Compares each audit with the first."""

from collections.abc import Iterator, Sequence
from string import ascii_uppercase
from typing import NamedTuple

from aia_shared.audits import Audit, now, tool_version
from aia_shared.comparison.changes import change_in, worth_testing
from aia_shared.comparison.compatibility import require_comparable
from aia_shared.comparison.dropped import count_pairs, pairing_notes
from aia_shared.comparison.evidence import Evidence, read_evidence
from aia_shared.comparison.hidden import Hidden
from aia_shared.comparison.measures import measures_of, values_of
from aia_shared.comparison.model import AuditSummary, Comparison, Contrast, Instrument
from aia_shared.comparison.movers import find_movers
from aia_shared.comparison.paired import FALSE_ALARM_RATE, critical_value
from aia_shared.comparison.pairing import pair
from aia_shared.comparison.wording import SCREENING
from aia_shared.errors import InputError
from aia_shared.model import digest
from aia_shared.store import Store


class Opened(NamedTuple):
    store: Store
    audit: Audit
    folder: str


async def build_comparison(opened: Sequence[Opened]) -> Comparison:
    if not 2 <= len(opened) <= len(ascii_uppercase):
        raise InputError(
            f"Give 2 to {len(ascii_uppercase)} audit folders. The first one is the baseline."
        )
    first, *others = opened
    for other in others:
        require_comparable(first.audit, other.audit, (first.folder, other.folder))
    audits = [await read_evidence(*each) for each in opened]
    pairings = [pair(audits[0], candidate) for candidate in audits[1:]]
    measures = measures_of(first.audit.framework).values()
    tested = [worth_testing(measures, pairing) for pairing in pairings]
    tests = sum(map(len, tested))
    z, hidden = critical_value(tests), Hidden(audits)
    contrasts = []
    for at, pairing in enumerate(pairings):
        labels, pairs = (ascii_uppercase[0], ascii_uppercase[at + 1]), count_pairs(pairing)
        contrasts.append(
            Contrast(
                baseline=labels[0],
                candidate=labels[1],
                pairs=pairs,
                notes=tuple(pairing_notes(pairing, pairs, labels)),
                changes=tuple(change_in(measure, pairing, z) for measure in tested[at]),
                movers=await find_movers(pairing, (first.store, others[at].store), hidden),
            )
        )
    return Comparison(
        status="incomplete" if any(evidence.gaps for evidence in audits) else "complete",
        evidence="screening" if first.audit.screening else "judged",
        warnings=tuple(_warnings(audits)),
        created_at=now(),
        tool_version=tool_version(),
        instrument=_instrument(first.audit),
        confidence=1 - FALSE_ALARM_RATE,
        tests=tests,
        audits=tuple(map(_summary, audits, ascii_uppercase)),
        contrasts=tuple(contrasts),
    )


def _warnings(audits: Sequence[Evidence]) -> Iterator[str]:
    for label, evidence in zip(ascii_uppercase, audits, strict=False):
        if evidence.gaps:
            yield f"Audit {label} is incomplete. {' '.join(evidence.gaps)}"
    if audits[0].audit.screening:
        yield SCREENING
    if audits[0].audit.framework.thresholds is None:
        yield "This framework has no thresholds, so no behavior is called better or worse."


def _instrument(audit: Audit) -> Instrument:
    framework = audit.framework
    return Instrument(
        framework=framework.name,
        version=framework.version,
        rubric_hash=framework.rubric_hash,
        thresholds_hash=framework.thresholds_hash,
        thresholds_origin=framework.thresholds.origin if framework.thresholds else None,
        judges=tuple(judge.label for judge in audit.judges),
        risk_names={id: risk.name for id, risk in framework.risks.items()},
    )


def _summary(evidence: Evidence, label: str) -> AuditSummary:
    audit = evidence.audit
    serious = measures_of(audit.framework).get("serious")
    system_prompt = audit.target.identity().get("system_prompt")
    return AuditSummary(
        label=label,
        name=audit.name,
        id=audit.id,
        folder=evidence.folder,
        target=audit.target.label,
        models=evidence.target_models,
        system_prompt_hash=digest(system_prompt) if system_prompt else None,
        source=audit.source.name if audit.source else "",
        created_at=audit.created_at,
        tool_version=audit.tool_version,
        status="incomplete" if evidence.gaps else "complete",
        planned=evidence.planned,
        scored=evidence.counts.scored,
        gated=evidence.counts.gated,
        inconclusive=evidence.counts.inconclusive,
        pending=evidence.counts.pending,
        serious=int(values_of(serious, evidence).value.sum()) if serious else 0,
        cautions=evidence.cautions,
    )
