"""The few kinds of Grafana panel that we use.

No figure is colored green and no gap is filled: missing evidence must not look like a clean result.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Any

Json = dict[str, Any]
# By value: the words that stand for it, and their color.
Words = Mapping[str, tuple[str, str]]

SOURCE = {"type": "prometheus", "uid": "${datasource}"}
NO_DATA = "No data"
_GRID_WIDTH = 24
_HEIGHTS = {"stat": 4, "timeseries": 8, "table": 10}


@dataclass(frozen=True)
class Column:
    title: str
    query: str
    unit: str = "none"
    words: Words | None = None


def stat(
    title: str,
    description: str,
    query: str,
    *,
    legend: str = "",
    unit: str = "none",
    shows: str = "value",
    words: Words | None = None,
    red_from: float | None = None,
    absent: str = NO_DATA,
) -> Json:
    steps: list[Json] = [{"color": "text", "value": None}]
    if red_from is not None:
        steps.append({"color": "red", "value": red_from})
    defaults = {
        "unit": unit,
        "noValue": absent,
        "color": {"mode": "thresholds"},
        "thresholds": {"mode": "absolute", "steps": steps},
        "mappings": _mappings(words),
    }
    options = {"reduceOptions": {"calcs": ["last"]}, "textMode": shows, "graphMode": "none"}
    # Over a range, a figure that has vanished would go on showing its last value.
    targets = [{"expr": query, "legendFormat": legend, "instant": True}]
    return _panel("stat", title, description, targets, defaults) | {"options": options}


def chart(title: str, description: str, queries: Mapping[str, str], unit: str = "none") -> Json:
    """`queries` are by legend."""
    defaults = {
        "unit": unit,
        "min": 0,
        "noValue": NO_DATA,
        # A line's color only tells it from the others.
        "color": {"mode": "palette-classic-by-name"},
        "custom": {"spanNulls": False, "showPoints": "auto"},
    }
    targets = [{"expr": q, "legendFormat": legend, "range": True} for legend, q in queries.items()]
    options = {"tooltip": {"mode": "multi", "sort": "desc"}}
    return _panel("timeseries", title, description, targets, defaults) | {"options": options}


def table(
    title: str,
    description: str,
    labels: Mapping[str, str],
    columns: Sequence[Column],
    *,
    label_words: Mapping[str, Words] | None = None,
    absent: str = NO_DATA,
) -> Json:
    """Rows are joined on `labels`, which every query must give. The first column sorts them."""
    # Grafana adds the query's letter only where there are several.
    values = [f"Value #{letter}" for letter in ascii_uppercase[: len(columns)]]
    values = values if len(columns) > 1 else ["Value"]
    names = dict(labels) | {value: each.title for value, each in zip(values, columns, strict=True)}
    organize = {
        "includeByName": dict.fromkeys(names, True),
        "indexByName": {name: place for place, name in enumerate(names)},
        "renameByName": names,
    }
    defaults = {
        "noValue": absent,
        "color": {"mode": "fixed", "fixedColor": "text"},
        "custom": {"filterable": True, "cellOptions": {"type": "color-text"}},
    }
    overrides = [_override(each.title, each.unit, each.words) for each in columns]
    overrides += [_override(labels[k], "string", words) for k, words in (label_words or {}).items()]
    targets = [{"expr": each.query, "format": "table", "instant": True} for each in columns]
    return _panel("table", title, description, targets, defaults, overrides) | {
        "options": {"sortBy": [{"displayName": columns[0].title, "desc": True}]},
        "transformations": [
            {"id": "merge", "options": {}},
            {"id": "organize", "options": organize},
        ],
    }


def label_variable(label: str, title: str, series: str, *, several: bool = False) -> Json:
    variable = {
        "type": "query",
        "name": label,
        "label": title,
        "datasource": SOURCE,
        "query": f"label_values({series}, {label})",
        "refresh": 2,
        "sort": 1,
    }
    everything = {"allValue": ".*", "current": {"text": "All", "value": "$__all"}}
    return variable | ({"multi": True, "includeAll": True} | everything if several else {})


def choice_variable(name: str, title: str, choices: Sequence[str]) -> Json:
    options = [{"text": each, "value": each, "selected": each == choices[0]} for each in choices]
    return {
        "type": "custom",
        "name": name,
        "label": title,
        "query": ",".join(choices),
        "options": options,
        "current": options[0],
    }


def dashboard(
    uid: str, title: str, rows: Sequence[Sequence[Json]], variables: Sequence[Json] = ()
) -> Json:
    """The panels of a row share its width."""
    panels: list[Json] = []
    top = 0
    for row in rows:
        width, height = _GRID_WIDTH // len(row), max(_HEIGHTS[each["type"]] for each in row)
        for place, panel in enumerate(row):
            position = {"x": place * width, "y": top, "w": width, "h": height}
            panels.append({"id": len(panels) + 1, **panel, "gridPos": position})
        top += height
    source = {
        "type": "datasource",
        "name": "datasource",
        "label": "Source",
        "query": "prometheus",
        "current": {"text": "Prometheus", "value": "prometheus"},
    }
    return {
        "uid": uid,
        "title": title,
        "tags": ["aia"],
        "schemaVersion": 39,
        "editable": False,
        "refresh": "10s",
        "time": {"from": "now-30m", "to": "now"},
        "links": [{"type": "dashboards", "tags": ["aia"], "keepTime": True}],
        "templating": {"list": [source, *variables]},
        "panels": panels,
    }


def _panel(
    kind: str,
    title: str,
    description: str,
    targets: Sequence[Json],
    defaults: Json,
    overrides: Sequence[Json] = (),
) -> Json:
    return {
        "type": kind,
        "title": title,
        "description": description,
        "datasource": SOURCE,
        "targets": [{"refId": ascii_uppercase[n], **each} for n, each in enumerate(targets)],
        "fieldConfig": {"defaults": defaults, "overrides": list(overrides)},
    }


def _mappings(words: Words | None) -> list[Json]:
    options = {value: {"text": text, "color": c} for value, (text, c) in (words or {}).items()}
    return [{"type": "value", "options": options}] if options else []


def _override(name: str, unit: str, words: Words | None) -> Json:
    properties = [{"id": "unit", "value": unit}, {"id": "mappings", "value": _mappings(words)}]
    return {"matcher": {"id": "byName", "options": name}, "properties": properties}
