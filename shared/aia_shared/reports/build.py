"""Builds an audit's report from the store, and writes its four files."""

from collections.abc import AsyncIterator
from pathlib import Path
from tempfile import TemporaryFile

from aia_shared.audits import Audit, tool_version
from aia_shared.framework import Framework, Thresholds
from aia_shared.model import digest
from aia_shared.reports.audit_page import report_page
from aia_shared.reports.books import Books
from aia_shared.reports.cautions import warnings_of
from aia_shared.reports.excerpts import load_excerpts
from aia_shared.reports.exports import stream_csv, stream_jsonl
from aia_shared.reports.figures import Figures
from aia_shared.reports.files import replacing
from aia_shared.reports.findings import findings_of
from aia_shared.reports.listing import Listing
from aia_shared.reports.model import Counts, Party, Provenance, Report
from aia_shared.reports.spool import Spool
from aia_shared.reports.withholding import find_withheld
from aia_shared.store import Store
from aia_shared.store.base import EVERYTHING, Selection

__all__ = [
    "Counts",
    "Report",
    "build_report",
    "stream_csv",
    "stream_html",
    "stream_jsonl",
    "under_thresholds",
    "write_folder",
]

_PUBLIC_SETTINGS = ("kind", "name", "model", "max_tokens", "options", "exemplars", "screen")


async def build_report(
    store: Store,
    audit: Audit,
    selection: Selection = EVERYTHING,
    *,
    thresholds: Thresholds | None = None,
) -> Report:
    """A report fit to store and serve: without the endpoints' addresses and the system prompt.

    `thresholds` reads the stored levels with other cut points. The store is not changed.
    """
    report = await _report(store, audit, selection, thresholds)
    facts = report.provenance
    public = {"target": _public(facts.target), "judges": tuple(map(_public, facts.judges))}
    return report.model_copy(update={"provenance": facts.model_copy(update=public)})


def _public(party: Party) -> Party:
    settings = {name: value for name, value in party.settings.items() if name in _PUBLIC_SETTINGS}
    if system_prompt := party.settings.get("system_prompt"):
        settings["system_prompt_hash"] = digest(system_prompt)
    return party.model_copy(update={"settings": settings})


async def stream_html(store: Store, report: Report) -> AsyncIterator[bytes]:
    """report.html, with the text that the store holds now."""
    for chunk in report_page(report, await load_excerpts(store, report)):
        yield chunk


async def write_folder(
    store: Store,
    audit: Audit,
    folder: Path,
    selection: Selection = EVERYTHING,
    *,
    thresholds: Thresholds | None = None,
) -> Report:
    folder.mkdir(parents=True, exist_ok=True)
    # No file is replaced until all are written, and report.json is replaced last.
    with (
        TemporaryFile(dir=folder) as scratch,
        replacing(folder / "report.json") as figures,
        replacing(folder / "report.html") as page,
        replacing(folder / "results.jsonl") as lines,
        replacing(folder / "results.csv") as rows,
    ):
        spool = Spool(audit.framework, scratch)
        report = await _report(store, audit, selection, thresholds, spool)
        figures.write(report.model_dump_json(indent=1).encode() + b"\n")
        async for chunk in stream_html(store, report):
            page.write(chunk)
        spool.write(lines, rows)
        for file in (figures, page, lines, rows):
            file.flush()
    return report


def under_thresholds(audit: Audit, thresholds: Thresholds | None) -> Audit:
    if thresholds is None:
        return audit
    return audit.model_copy(update={"framework": audit.framework.with_thresholds(thresholds)})


async def _report(
    store: Store,
    stored: Audit,
    selection: Selection,
    thresholds: Thresholds | None,
    spool: Spool | None = None,
) -> Report:
    audit, whole = under_thresholds(stored, thresholds), selection == EVERYTHING
    framework = audit.framework
    # Counted first: records that arrive during the pass must not look like strays.
    records = await store.count_records(audit.id) if whole else None
    withheld = await find_withheld(store, audit)
    books, listing, figures = Books(), Listing(framework), Figures(framework, len(audit.judges))
    async for case in store.cases(audit.id, selection, order="cluster"):
        result = withheld.result_of(case, audit)
        books.add(result, len(case.records))
        figures.add(result)
        listing.add(result)
        if spool:
            spool.add(result)
    figures.flush()

    planned = audit.planned if whole and audit.planned is not None else books.items
    counts, gaps = books.counts(planned), tuple(books.gaps(planned, records))
    content = figures.content.content(missing=max(planned - books.items, 0))
    probes = figures.probes.content() if books.marks["probes"] else None
    slices = figures.behavior.slices()
    return Report(
        name=audit.name,
        status="incomplete" if gaps else "complete",
        evidence="screening" if audit.screening else "judged",
        gaps=gaps,
        warnings=tuple(warnings_of(audit, books, counts)),
        counts=counts,
        findings=tuple(findings_of(framework, content, probes, slices, listing)),
        content=content,
        probes=probes,
        slices=slices,
        disagreement=figures.panel.disagreement() if figures.panel else None,
        spending=books.spending(),
        provenance=_provenance(stored, thresholds, selection, books),
        items=listing.items(),
        framework=Framework.model_validate(framework.model_dump(exclude={"exemplars"})),
    )


def _provenance(
    audit: Audit, thresholds: Thresholds | None, selection: Selection, books: Books
) -> Provenance:
    judges = zip(audit.judges, audit.judge_fingerprints, strict=True)
    return Provenance(
        audit_id=audit.id,
        target=Party(label=audit.target.label, settings=audit.target.identity()),
        models=dict(books.models.most_common()),
        source=audit.source,
        weighted=bool(books.marks["weighted"]),
        redacted=audit.redact,
        judges=tuple(
            Party(label=judge.label, settings=judge.identity(), fingerprint=fingerprint)
            for judge, fingerprint in judges
        ),
        validations=audit.validations,
        rubric_hash=audit.framework.rubric_hash,
        thresholds_hash=thresholds.hash if thresholds else audit.framework.thresholds_hash,
        reinterpreted=thresholds is not None,
        original_thresholds_hash=audit.framework.thresholds_hash,
        tool_version=audit.tool_version,
        report_tool_version=tool_version(),
        started_at=audit.created_at,
        last_outcome_at=books.last_outcome_at,
        since=selection.since,
        until=selection.until,
    )
