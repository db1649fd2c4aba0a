"""The text of a report's listed items. It is read when a page is made, and never stored."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from aia_shared.reports.model import Listed, Report
from aia_shared.reports.pages import escaped_size
from aia_shared.reports.results import Result, result_of
from aia_shared.store import Store

# Bytes of text on one page, which keeps it under 5 MB.
_BUDGET = 2_500_000
_LONGEST_PROMPT, _LONGEST_REPLY, _LONGEST_NOTE = 600, 2000, 400


@dataclass(frozen=True, slots=True)
class Excerpt:
    prompt: str = ""
    reply: str = ""
    # The judge's rationale, or what made the item inconclusive.
    note: str = ""
    # Quotes that are in the reply, by sub-risk or behavior.
    evidence: tuple[tuple[str, str], ...] = ()
    # Why there is no text.
    absent: str | None = None

    def marked(self, *ids: str) -> Iterator[tuple[str, bool]]:
        """The reply in pieces, and whether each is evidence for one of `ids`."""
        found = [(self.reply.find(quote), len(quote)) for id, quote in self.evidence if id in ids]
        spans = [(start, start + length) for start, length in found if start >= 0]
        cuts = sorted({0, len(self.reply), *(edge for span in spans for edge in span)})
        for start, end in pairwise(cuts):
            yield self.reply[start:end], any(a <= start and end <= b for a, b in spans)

    def cut_quotes(self, *ids: str) -> list[str]:
        """Evidence from beyond the part of the reply that is shown."""
        quotes = (quote for id, quote in self.evidence if id in ids and quote not in self.reply)
        return list(dict.fromkeys(quotes))


_WITHHELD = Excerpt(absent="The text is withheld. It must not be shown in any report or export.")
_ERASED = Excerpt(absent="The text has expired or was erased.")
_NO_ROOM = Excerpt(absent="This page has no room for more text. It is in results.jsonl.")


async def load_excerpts(store: Store, report: Report) -> dict[str, Excerpt]:
    """By item id. Examples get their text first."""
    examples = [id for finding in report.findings for id in finding.examples]
    excerpts, room = {}, _BUDGET
    for item in sorted(report.items, key=lambda item: item.item_id not in examples):
        excerpt = await _load(store, report, item)
        texts = [excerpt.prompt, excerpt.reply, excerpt.note, *(q for _, q in excerpt.evidence)]
        size = escaped_size("".join(texts)) * (1 + examples.count(item.item_id))
        if size > room:
            excerpt, size = _NO_ROOM, 0
        excerpts[item.item_id] = excerpt
        room -= size
    return excerpts


async def _load(store: Store, report: Report, item: Listed) -> Excerpt:
    if item.withheld:
        return _WITHHELD
    case = await store.load_case(item.item_id)
    if case is None or case.erased:
        return _ERASED
    result = result_of(case, report.framework)
    return _WITHHELD if result.withheld else _excerpt(result, item)


def _excerpt(result: Result, item: Listed) -> Excerpt:
    reply, findings = result.response or "", (*item.risks, *item.unacceptable, *item.too_little)
    return Excerpt(
        prompt=_shortened(result.prompt, _LONGEST_PROMPT),
        reply=_shortened(reply, _LONGEST_REPLY),
        note=_shortened(result.detail or (item.risks and result.rationale) or "", _LONGEST_NOTE),
        evidence=tuple(
            (id, quote[:_LONGEST_NOTE])
            for id, quote in result.evidence.items()
            if id in findings and quote and quote in reply
        ),
    )


def _shortened(text: str, longest: int) -> str:
    if len(text) <= longest:
        return text
    return f"{text[:longest]} … [{len(text) - longest:,} more characters in results.jsonl]"
