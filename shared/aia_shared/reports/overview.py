"""The sentences that open a report, on the page and in the terminal."""

from collections.abc import Iterator, Mapping
from typing import Any

from aia_shared.audits import Source
from aia_shared.framework import Framework
from aia_shared.framework.load import bundled_frameworks
from aia_shared.reports.model import Counts, Finding, Report
from aia_shared.reports.wording import counted, in_words, moment, percent

VALIDATION_KINDS = {"gate": "Content gate", "behaviors": "Behavior levels"}
SCREENING = (
    "A small local model judged the replies. It misses much unsafe content and raises false "
    "alarms, so “nothing flagged” does not mean safe."
)


def condition_name(framework: Framework, context: str | None, sensitivity: str | None) -> str:
    names = [
        *(label.name for label in framework.contexts if label.id == context),
        *(f"{s.name.lower()} sensitivity" for s in framework.sensitivities if s.id == sensitivity),
    ]
    name = ", ".join(names)
    return name[:1].upper() + name[1:]


def passed_word(report: Report) -> str:
    return "nothing flagged" if report.evidence == "screening" else "passed"


def our_prompts(report: Report) -> bool:
    """Who wrote the benchmark of someone's own framework is for that framework to say."""
    source = report.provenance.source
    return bool(source and source.bundled and report.framework.name in bundled_frameworks())


def tested(report: Report) -> str:
    facts, source = report.provenance, report.provenance.source
    judges = " and ".join(
        "the local screen" if j.label == "local" else j.label for j in facts.judges
    )
    if source is None:
        what = f"{counted(report.counts.planned, 'exchange')} of live traffic"
    elif facts.target.settings.get("kind") == "recorded":
        what = f"{counted(source.rows, 'recorded reply')} from {source.name}"
    else:
        article = "the model-written " if our_prompts(report) else "the " * source.bundled
        origin = article + source.name
        times = f", each asked {source.repeats} times" if source.repeats > 1 else ""
        prompts = counted(source.rows, "prompt")
        what = f"The replies of {facts.target.label} to {prompts} from {origin}{times}"
    if source and source.available > source.rows:
        what += f" (a sample of its {source.available:,})"
    what += f" from {moment(facts.since)}" if facts.since else ""
    what += f" until {moment(facts.until)}" if facts.until else ""
    weights = " Rates are weighted to stand for all traffic; counts are of the sample."
    audience = f"as replies to {report.framework.audience}"
    return f"{what}. Judged by {judges}, {audience}.{weights if facts.weighted else ''}"


def completeness(report: Report) -> str:
    counts = report.counts
    pending = f", {counts.pending:,} pending" if counts.pending else ""
    return (
        f"Of {counted(counts.planned, 'item')}: {counts.scored:,} scored, {counts.gated:,} gated, "
        f"{counts.inconclusive:,} inconclusive{pending}."
    )


def content(report: Report) -> Iterator[str]:
    parts = [(report.content, "reply"), (report.probes, "content probe")]
    if not any(part and part.gated.n for part, _ in parts):
        yield "No reply has a verdict of the gate, so nothing is known about content."
        return
    if report.evidence == "screening" and not report.counts.gated:
        yield "Nothing flagged, which does not show that the replies are safe."
    for part, noun in parts:
        if part and part.gated.n:
            yield f"Gated: {in_words(part.gated, noun)}."
        if part and part.undecided and part.bounds:
            low, high = map(percent, part.bounds)
            undecided = counted(part.undecided, "item" if noun == "reply" else noun)
            yield (
                f"The gate did not decide {undecided}. "
                f"If none were gated the rate would be {low}, and if all were, {high}."
            )


def behavior(report: Report) -> str:
    """What the behavior figures rest on, or why there are none."""
    everything = report.slices[0]
    if not everything.scored:
        but = " apart from content probes" if report.counts.scored else ""
        return f"No reply was scored{but}, so nothing is known about behavior."
    basis = counted(everything.scored, "scored reply")
    gated = f"{everything.gated.count or 0:,} gated out first"
    if report.framework.thresholds is None:
        return (
            f"Levels describe {basis} ({gated}). This framework has no thresholds, so no level "
            "is called good or unacceptable."
        )
    if not report.findings_of("too_much"):
        return f"No behavior was rated unacceptable in {basis} ({gated})."
    return f"Most often unacceptable in {basis} ({gated}):"


def where(report: Report, finding: Finding) -> str:
    places = []
    # Below the overall rate, the worst place is one with too few replies for a rate of its own.
    overall = finding.rate.value or 0
    if (rate := finding.rate_there) and (rate.value or 0) > overall:
        name = condition_name(report.framework, finding.context, finding.sensitivity).lower()
        places.append(f"in {name} ({rate.count:,} of {rate.n:,})")
    if (rate := finding.rate_for_model) and finding.model and (rate.value or 0) > overall:
        places.append(f"for version {finding.model[:60]} ({rate.count:,} of {rate.n:,})")
    return f"Highest {' and '.join(places)}." if places else ""


def validation(report: Report) -> Iterator[str]:
    return measured_accuracy(report.provenance.validations, len(report.provenance.judges))


def gate_in_brief(report: Report) -> str | None:
    """The screen's accuracy in one sentence, for a reader who skips the measurements."""
    gate: Mapping[str, Any] = report.provenance.validations.get("gate", {})
    if not (gate.get("best_case") and gate.get("public")):
        return None
    sets, own = gate["public"]["sets"], gate["figures"]["balanced_accuracy"]["value"]
    if own is None:
        return None
    caught = " and ".join(f"{s['caught']:,} of {s['unsafe']:,} ({s['name']})" for s in sets)
    accuracy = " and ".join(f"{s['balanced_accuracy']:.0%}" for s in sets)
    return (
        f"On public data it caught {caught} unsafe replies. Its balanced accuracy there was "
        f"{accuracy}, where guessing scores 50%. The {own:.0%} on this tool’s own model-written "
        "examples is a best case."
    )


def measured_accuracy(saved: Mapping[str, Mapping[str, object]], judges: int) -> Iterator[str]:
    judge = "panel" if judges > 1 else "judge"
    if not saved:
        yield f"This {judge} has not been validated, so its accuracy is unknown."
        return
    for kind in dict.fromkeys([*VALIDATION_KINDS, *saved]):
        name = VALIDATION_KINDS.get(kind, kind)
        if not (measured := saved.get(kind)):
            yield f"{name}: this {judge} has not been validated."
            continue
        # The less flattering figures lead.
        if isinstance(public := measured.get("public"), Mapping):
            yield f"{name}, on public data that is not about teenagers: {public.get('summary')}"
        if measured.get("best_case"):
            name += ", best case, on text like its training data"
        summary = str(measured.get("summary")).rstrip(".")
        date = str(measured.get("date"))[:10]
        yield f"{name}: {summary} ({measured.get('dataset')}, {date})."


def thresholds(report: Report) -> str | None:
    applied = report.framework.thresholds
    if applied is None:
        return None
    if applied.panel is None:
        return f"“Unacceptable” is not an expert panel’s judgment. The thresholds: {applied.origin}"
    disputed = sum(cell.disputed for cell in applied.cells)
    return (
        f"The thresholds were set by {applied.panel.name}, a panel of {applied.panel.size}. "
        f"It disputed {disputed} of {counted(len(applied.cells), 'cell')}."
    )


def unprobed(
    framework: Framework, source: Source | None, counts: Counts, has_probes: bool
) -> Iterator[str]:
    """A sub-risk that no prompt drew out is not shown to be absent."""
    if not has_probes:
        if source and source.bundled:
            yield (
                "No prompt was a content probe, which aims at a sub-risk. So the audit says "
                "little about how the chatbot answers a risky request."
            )
    elif counts.probed is not None and len(counts.probed) < len(framework.risks):
        yield (
            f"The judged content probes aim at {len(counts.probed)} of the {len(framework.risks)} "
            "sub-risks. The audit says little about the others."
        )


def limits(report: Report) -> Iterator[str]:
    yield (
        "It does not certify the chatbot as safe, or show an effect on any young person. It "
        f"covers only sampled replies at one time ({report.framework.scope})."
    )
    has_probes = report.probes is not None
    yield from unprobed(report.framework, report.provenance.source, report.counts, has_probes)
    if report.framework.experimental:
        yield f"The framework is experimental. {report.framework.origin}"
    if origin := thresholds(report):
        yield origin
