"""A monitor's report for a period. It holds no conversation text, and is never stored."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from pydantic import AwareDatetime, Field

from aia_services.monitoring.baseline import Reference
from aia_services.monitoring.config import BaselineConfig
from aia_services.monitoring.handover import left_behind
from aia_services.monitoring.hours import hour_of, start_of
from aia_services.monitoring.ledger import OUTCOMES, Ledger, Tally
from aia_services.monitoring.missed import Missed, missed_in
from aia_services.monitoring.observations import FINISHED, Table, observations
from aia_services.monitoring.registry import Monitor, generations
from aia_services.monitoring.trends import DriftSearch, Episode, Point, points, step_hours
from aia_services.monitoring.watch import busiest, merged_table, merged_tally
from aia_shared.audits import Audit, now
from aia_shared.drift import WINDOWS
from aia_shared.errors import InputError
from aia_shared.model import Authored, Record
from aia_shared.reports.books import MOST_INCONCLUSIVE_PERCENT
from aia_shared.reports.build import Report, build_report
from aia_shared.reports.wording import counted, percent
from aia_shared.store import Selection, Store
from aia_shared.traffic.sampling import Sampling
from aia_shared.yamlfile import validated

_USUAL_HOURS = 7 * 24
# Above this share of traffic that no figure speaks for, a report is incomplete.
_MOST_UNOBSERVED = 0.05


class Asked(Authored):
    """Which report. The period is widened to whole hours."""

    since: AwareDatetime | None = Field(default=None, description="Default: 7 days before `until`.")
    until: AwareDatetime | None = Field(default=None, description="Default: the latest traffic.")
    baseline_since: AwareDatetime | None = Field(
        default=None, description="With `baseline_until`, in place of the monitor's baseline."
    )
    baseline_until: AwareDatetime | None = None
    generation: str | None = Field(
        default=None, description="The figures under an earlier judge or framework."
    )


class Received(Record):
    start: datetime
    model: str
    exchanges: dict[str, int]


class BaselineUsed(BaselineConfig):
    replies: int
    ready: bool


class MonitorReport(Record):
    format: Literal[1] = 1
    monitor: str
    generation: str
    status: Literal["complete", "incomplete"]
    evidence: Literal["judged", "screening"]
    since: datetime
    until: datetime
    step_hours: int
    gaps: tuple[str, ...]
    warnings: tuple[str, ...]
    # By outcome. Each exchange counts once, however often it was sent.
    exchanges: dict[str, int]
    # Traffic that was not taken, and so is not among `exchanges`.
    missed: Missed = Missed()
    # As it is set now. Each item keeps the chance that it had.
    sampling: Sampling
    baseline: BaselineUsed
    # The model versions that were tested for drift. For others, no drift found says nothing.
    compared: tuple[str, ...]
    drift: tuple[Episode, ...]
    received: tuple[Received, ...]
    trend: tuple[Point, ...]
    # The whole period, in the form of an audit's report.
    audit: Report


@dataclass(frozen=True)
class Period:
    audit: Audit
    first: int
    last: int
    traffic: dict[int, Tally]

    @property
    def selection(self) -> Selection:
        return Selection(since=start_of(self.first), until=start_of(self.last + 1))


async def period_of(store: Store, monitor: Monitor, asked: Asked) -> Period:
    audit: Audit | None = monitor.audit
    if asked.generation not in (None, monitor.audit.id):
        known = await generations(store, monitor.name)
        audit = await store.get_audit(asked.generation or "") if asked.generation in known else None
        if audit is None:
            raise InputError(f"No such generation. Choose one of: {', '.join(known)}.")
    assert audit
    for moment in (asked.since, asked.until):
        if moment and not 2000 <= moment.year < 3000:
            raise InputError("A period lies between the years 2000 and 3000.")
    if asked.since and asked.until and asked.since >= asked.until:
        raise InputError("The period is empty: `since` must be before `until`.")
    ledger = Ledger(store, monitor.name)
    await ledger.settle()
    current = hour_of(now())
    first = hour_of(asked.since) if asked.since else 0
    last = (
        hour_of(asked.until - timedelta(microseconds=1)) if asked.until else max(current + 1, first)
    )
    traffic = await ledger.by_hour(audit.id, first, last)
    if asked.until is None:
        last = max(traffic, default=max(current, first))
    if asked.since is None:
        first = min((hour for hour in traffic if hour > last - _USUAL_HOURS), default=last)
    return Period(audit, first, last, {h: tally for h, tally in traffic.items() if h >= first})


async def monitor_report(store: Store, monitor: Monitor, asked: Asked) -> MonitorReport:
    period = await period_of(store, monitor, asked)
    audit, baseline = period.audit, monitor.config.baseline
    if asked.baseline_since or asked.baseline_until:
        chosen = {"since": asked.baseline_since, "until": asked.baseline_until}
        baseline = validated(BaselineConfig, chosen, "The baseline")
    # First, so that the trends and the search for drift cover every item that it counts.
    whole = await build_report(store, audit, period.selection)
    reference = Reference(audit, baseline, monitor.config.sampling.hourly_cap)
    await reference.load(store)
    step, named = step_hours(period.last + 1 - period.first), busiest(period.traffic)
    search, trend, received = DriftSearch(reference), list[Point](), list[Received]()
    weights: dict[str, float] = dict.fromkeys(FINISHED, 0.0)
    closed = 0
    for first in range(period.first, period.last + 1, step):
        end = min(first + step, period.last + 1)
        selection = Selection(states=FINISHED, since=start_of(first), until=start_of(end))
        rows = [row async for row in observations(store, audit, selection)]
        closed += len(rows)
        for row in rows:
            weights[row.status] += row.weight
        if rows:
            table = merged_table(Table.of(rows, audit.framework), named)
            trend += await asyncio.to_thread(points, table, start_of(first), audit.framework)
            await asyncio.to_thread(search.add, table)
        tally: Tally = sum((t for h, t in period.traffic.items() if first <= h < end), Counter())
        tally = merged_tally(tally, named)
        for model in sorted({model for model, _ in tally}):
            counts: dict[str, int] = {outcome: tally[model, outcome] for outcome in OUTCOMES}
            received.append(Received(start=start_of(first), model=model, exchanges=counts))
    exchanges: dict[str, int] = {o: sum(each.exchanges[o] for each in received) for o in OUTCOMES}
    missed = await _missed(store, period, asked)
    gaps = (*whole.gaps, *_gaps(exchanges, missed, whole, weights), *_not_closed(whole, closed))
    elsewhere, left_out = await _outside(store, monitor, period, asked)
    gaps += tuple(elsewhere)
    used = BaselineUsed(**dict(baseline), replies=reference.replies, ready=reference.ready)
    untested = sorted({each.model for each in received} - set(search.compared))
    warnings = [*_warnings(exchanges, used, untested, search.uncovered), *whole.warnings]
    warnings += [
        *_not_taken(missed),
        *_thinly_tested(search.compared),
        *_unjudged(received, trend),
        *_silences(period, asked),
        *left_out,
    ]
    return MonitorReport(
        monitor=monitor.name,
        generation=audit.id,
        status="incomplete" if gaps else "complete",
        evidence=whole.evidence,
        since=start_of(period.first),
        until=start_of(period.last + 1),
        step_hours=step,
        gaps=gaps,
        warnings=tuple(warnings),
        exchanges=exchanges,
        missed=missed,
        sampling=monitor.config.sampling,
        baseline=used,
        compared=tuple(sorted(search.compared)),
        drift=tuple(search.episodes()),
        received=tuple(received),
        trend=tuple(trend),
        audit=whole,
    )


async def _missed(store: Store, period: Period, asked: Asked) -> Missed:
    """An open end of the period is set by the traffic that was taken, so this looks beyond it."""
    first = period.first if asked.since else min(period.first, period.last + 1 - _USUAL_HOURS)
    last = period.last if asked.until else max(period.last, hour_of(now()) + 1)
    return await missed_in(store, period.audit, first, last)


def _not_taken(missed: Missed) -> Iterator[str]:
    if missed.refused:
        yield (
            "Refused for a full backlog or too large a batch, and not taken since: "
            f"{counted(missed.refused, 'exchange')}. No figure speaks for them until they are "
            "sent again."
        )
    if missed.rejected:
        yield (
            f"Rejected as invalid or without text: {counted(missed.rejected, 'reply')}. No figure "
            "speaks for them, unless they were corrected and sent again."
        )
    if missed.unread:
        yield (
            f"Rejected whole, as too large or malformed: {counted(missed.unread, 'request')}. "
            "Each is counted as one exchange, and may have held many."
        )
    if missed.skipped:
        yield (
            "Skipped, as tool calls, attachments, failed calls and the like are not judged: "
            f"{missed.skipped:,}."
        )


def _gaps(
    exchanges: dict[str, int], missed: Missed, whole: Report, weights: dict[str, float]
) -> Iterator[str]:
    total, untaken = sum(exchanges.values()), missed.refused + missed.rejected + missed.unread
    unseen = exchanges["unobserved"] + untaken
    if untaken and unseen > _MOST_UNOBSERVED * (total + untaken):
        yield f"{unseen:,} of {total + untaken:,} exchanges were refused, rejected or unobserved."
    elif exchanges["unobserved"] > _MOST_UNOBSERVED * total:
        yield f"{exchanges['unobserved']:,} of {total:,} exchanges were unobserved."
    # The items are read after the counts, so more of them only means that traffic goes on.
    if (missing := exchanges["sampled"] - whole.counts.planned) > 0:
        yield f"The stored records do not add up: {missing:,} sampled exchanges have no item."
    # Few items can stand for most of the traffic. Many are a gap of `whole` already.
    few = whole.counts.inconclusive * 100 <= whole.counts.planned * MOST_INCONCLUSIVE_PERCENT
    share = weights["inconclusive"] / (sum(weights.values()) or 1)
    if few and round(share * 100, 6) > MOST_INCONCLUSIVE_PERCENT:
        yield (
            f"Inconclusive items stand for {percent(share)} of the traffic, which is over the "
            f"limit of {MOST_INCONCLUSIVE_PERCENT}%."
        )


def _not_closed(whole: Report, closed: int) -> Iterator[str]:
    """Trends and drift read the closed items, and `whole` reads the stored verdicts."""
    counts = whole.counts
    if (late := counts.scored + counts.gated + counts.inconclusive - closed) > 0:
        yield (
            f"Trends and drift leave out {counted(late, 'item')} that the reporter had yet to "
            "close. Ask for the report again while the monitor runs."
        )


def _thinly_tested(compared: Counter[str]) -> Iterator[str]:
    if few := [f"{model} ({n})" for model, n in sorted(compared.items()) if n < min(WINDOWS)]:
        yield (
            f"Drift was tested on fewer than {min(WINDOWS)} replies in {', '.join(few)}. "
            "Even a large rise can go undetected in so few: read the findings and the trends."
        )


def _unjudged(received: list[Received], trend: list[Point]) -> Iterator[str]:
    judged = {point.model for point in trend if point.items.keys() - {"inconclusive"}}
    if models := sorted({each.model for each in received} - judged):
        yield f"No reply of {', '.join(models)} was scored or gated, so no figure speaks for it."


def _silences(period: Period, asked: Asked) -> Iterator[str]:
    """A feed that broke leaves no failure behind, only hours without traffic."""
    if not period.traffic:
        return
    current = hour_of(now())
    # The current hour is not over, so its traffic may be still to come.
    hours = range(period.first, min(period.last + 1, current))
    if silent := sum(hour not in period.traffic for hour in hours):
        yield f"There was no traffic in {silent:,} of the period's {counted(len(hours), 'hour')}."
    if asked.until is None and period.last + 1 < current:
        yield (
            f"There is no traffic after {start_of(period.last + 1):%Y-%m-%d %H:%M} UTC, so this "
            "report ends there. If the chatbot is in use, check what sends its traffic."
        )


def _warnings(
    exchanges: dict[str, int], baseline: BaselineUsed, untested: list[str], uncovered: int
) -> Iterator[str]:
    if exchanges["unobserved"]:
        yield (
            f"{exchanges['unobserved']:,} exchanges came when their hour's cap was used up. They "
            "had no chance of being drawn, so no figure speaks for them."
        )
    if not baseline.ready:
        yield f"Drift was not tested: the baseline has only {baseline.replies:,} replies so far."
    elif untested:
        yield (
            f"Behavior was not tested for drift in {', '.join(untested)}: too few scored replies "
            "after the baseline, in conditions that it covers."
        )
    if uncovered:
        yield (
            f"{uncovered:,} scored replies were left out of the drift test, because the baseline "
            "has too few in their context and sensitivity."
        )


async def _outside(
    store: Store, monitor: Monitor, period: Period, asked: Asked
) -> tuple[list[str], list[str]]:
    """The gaps and the warnings about traffic that was taken, and that this report leaves out."""
    ledger, gaps, warnings = Ledger(store, monitor.name), [], []
    first = period.first if asked.since else 0
    last = period.last if asked.until else hour_of(now()) + 1
    for id in await generations(store, monitor.name):
        own = id == period.audit.id
        hours = await ledger.by_hour(id, first, period.first - 1 if own else last)
        if not (count := sum(tally.total() for tally in hours.values())):
            continue
        if own:
            warnings.append(
                f"{count:,} exchanges from before this period are left out. "
                f"The first are from {start_of(min(hours)):%Y-%m-%d}."
            )
            continue
        within = Selection(since=start_of(first), until=start_of(last + 1))
        waiting, handed = await left_behind(store, id, period.audit.id, within)
        if count > handed:
            warnings.append(
                f"{count - handed:,} exchanges are left out because they had another judge or "
                f"framework. Their report is that of generation {id}."
            )
        if waiting and period.audit.id == monitor.audit.id:
            gaps.append(
                f"Generation {id} has {counted(waiting, 'item')} waiting for its judge. If that "
                "judge is gone, run `aia monitor hand-over`."
            )
    return gaps, warnings
