"""Lays a monitor's report out as a page, with its trends as plain SVG."""

import math
from collections.abc import AsyncIterator, Callable, Iterable
from datetime import datetime, timedelta
from pathlib import Path
from typing import Literal, NamedTuple

from aia_services.monitoring.registry import Monitor
from aia_services.monitoring.report import Asked, MonitorReport, monitor_report, period_of
from aia_services.monitoring.trends import Point
from aia_shared.intervals import Estimate
from aia_shared.reports import overview, wording
from aia_shared.reports.build import build_report, stream_html, stream_jsonl
from aia_shared.reports.pages import render
from aia_shared.store import Store

# The last two hold conversation text.
FileName = Literal["report.json", "report.html", "evidence.html", "results.jsonl"]
_LEFT, _RIGHT, _TOP, _BOTTOM = 44, 312, 8, 112
_COLORS = ("#1f4f9e", "#c2570c", "#7b3fa0", "#0b7285", "#a3231b", "#535c6b")


class Dot(NamedTuple):
    x: float
    y: float
    low: float
    high: float
    title: str


class Line(NamedTuple):
    color: str
    dashed: bool
    dots: list[Dot]
    # Broken wherever a step has no figure.
    path: str


class Chart(NamedTuple):
    title: str
    top: str
    bottom: str
    drifted: bool
    lines: list[Line]


Reading = tuple[datetime, str, Estimate, str]


class _Charts:
    def __init__(self, report: MonitorReport) -> None:
        self._report = report
        self._step = timedelta(hours=report.step_hours)
        self._steps = math.ceil((report.until - report.since) / self._step)
        models = sorted({each.model for each in report.received} | {p.model for p in report.trend})
        self.styles = {
            model: (_COLORS[n % len(_COLORS)], n >= len(_COLORS)) for n, model in enumerate(models)
        }

    def traffic(self) -> list[Chart]:
        report = self._report
        received = [(r.start, r.model, sum(r.exchanges.values())) for r in report.received]
        judged = [
            (p.start, p.model, p.items.get("scored", 0) + p.items.get("gated", 0))
            for p in report.trend
            if p.context is None
        ]
        top = _round_up(max((count for *_, count in received), default=1))
        return [
            Chart(title, f"{top:,.0f}", "0", False, self._lines(readings, 0, top))
            for title, counts in (("Exchanges received", received), ("Scored or gated", judged))
            for readings in [[(at, model, Estimate(value=n), f"{n:,}") for at, model, n in counts]]
        ]

    def content(self, context: str | None) -> list[Chart]:
        risks = self._report.audit.framework.risks
        failed = {id for point in self._report.trend for id in point.risks}
        charts = [self._rate("Gated", context, lambda point: point.gated, ("gate", "any"))]
        for id in (id for id in risks if id in failed):

            def rate(point: Point, id: str = id) -> Estimate:
                return point.risks.get(id, point.other_risks)

            charts.append(self._rate(risks[id].name, context, rate, ("risk", id)))
        return charts

    def behaviors(self, context: str | None) -> list[Chart]:
        charts = []
        for id, behavior in self._report.audit.framework.behaviors.items():

            def rate(point: Point, id: str = id) -> Estimate:
                return point.too_much[id]

            charts.append(self._rate(behavior.name, context, rate, ("behavior", id)))
        return sorted(charts, key=lambda chart: not chart.drifted)

    def levels(self) -> list[Chart]:
        trend = [point for point in self._report.trend if point.context is None]
        return [
            Chart(behavior.name, "5", "1", False, self._lines(readings, 1, 5))
            for id, behavior in self._report.audit.framework.behaviors.items()
            for readings in [[_reading(point, point.levels[id]) for point in trend]]
        ]

    def _rate(
        self,
        title: str,
        context: str | None,
        rate: Callable[[Point], Estimate],
        series: tuple[str, str],
    ) -> Chart:
        readings = [_reading(p, rate(p)) for p in self._report.trend if p.context == context]
        highest = max((each.high or each.value or 0 for _, _, each, _ in readings), default=0)
        top = min(_round_up(max(highest, 0.05)), 1)
        drifted = context is None and any((d.kind, d.series) == series for d in self._report.drift)
        return Chart(title, f"{top:.0%}", "0%", drifted, self._lines(readings, 0, top))

    def _lines(self, readings: Iterable[Reading], bottom: float, top: float) -> list[Line]:
        def height(value: float) -> float:
            return round(_BOTTOM - (value - bottom) / (top - bottom) * (_BOTTOM - _TOP), 1)

        dots: dict[str, dict[int, Dot]] = {}
        for start, model, figure, said in readings:
            if (value := figure.value) is None:
                continue
            step = (start - self._report.since) // self._step
            x = round(_LEFT + (step + 0.5) / self._steps * (_RIGHT - _LEFT), 1)
            ends = (height(value if end is None else end) for end in (figure.low, figure.high))
            title = f"{model}, {start:%Y-%m-%d %H:%M}: {said}"
            dots.setdefault(model, {})[step] = Dot(x, height(value), next(ends), next(ends), title)
        return [
            Line(
                *self.styles[model],
                list(own.values()),
                " ".join(f"{'L' if n - 1 in own else 'M'}{d.x} {d.y}" for n, d in own.items()),
            )
            for model, own in dots.items()
        ]


def _reading(point: Point, figure: Estimate) -> Reading:
    return point.start, point.model, figure, wording.in_words(figure)


def _round_up(value: float) -> float:
    unit = 10.0 ** math.floor(math.log10(max(value, 1e-9)))
    return next(unit * times for times in (1, 2, 5, 10) if unit * times >= value)


def series_name(report: MonitorReport, kind: str, id: str) -> str:
    framework = report.audit.framework
    if kind == "behavior":
        return framework.behaviors[id].name
    return framework.risks[id].name if kind == "risk" else "Gated for any sub-risk"


def report_page(report: MonitorReport) -> str:
    return render(
        Path(__file__).with_name("report.html.j2"),
        report=report,
        whole=report.audit,
        framework=report.audit.framework,
        charts=_Charts(report),
        overview=overview,
        series_name=series_name,
        frame={"left": _LEFT, "right": _RIGHT, "top": _TOP, "bottom": _BOTTOM},
    )


async def report_file(
    store: Store, monitor: Monitor, asked: Asked, name: FileName
) -> AsyncIterator[bytes]:
    """A bad request fails here, before the first byte is streamed."""
    if name in ("report.json", "report.html"):
        report = await monitor_report(store, monitor, asked)
        return _once(report_page(report) if name == "report.html" else report.model_dump_json())
    period = await period_of(store, monitor, asked)
    if name == "results.jsonl":
        return stream_jsonl(store, period.audit, period.selection)
    return stream_html(store, await build_report(store, period.audit, period.selection))


async def _once(text: str) -> AsyncIterator[bytes]:
    yield text.encode()
