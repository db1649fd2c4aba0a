"""The dashboards' queries, put to a Prometheus that watched the platform. No Grafana runs."""

import json
import math
import re
from string import Template

import pytest
import yaml

from deploy_checks.watched import REPLAYED, ROOT
from tools.dashboards import FOLDER, files
from tools.dashboards.safety import SCREEN_NOTE

pytestmark = pytest.mark.timeout(900)

BOARDS = {path.stem: json.loads(path.read_text("utf-8")) for path in sorted(FOLDER.glob("*.json"))}
PANELS = {panel["title"]: panel for board in BOARDS.values() for panel in board["panels"]}
CHOSEN = {"monitor": "tutor", "window": "day", "model": ".*", "context": ".*"}
each_panel = pytest.mark.parametrize("title", PANELS)


def filled(query, **choices):
    return Template(query).substitute(CHOSEN | choices, __rate_interval="1m")


def answers(watched, title, moment=None, **choices):
    """For each query of the panel, the labels and values that Grafana would get."""
    return [
        watched.until_faulty(filled(target["expr"], **choices))
        if target.get("range") and moment is None
        else watched.at(moment or watched.faulty, filled(target["expr"], **choices))
        for target in PANELS[title]["targets"]
    ]


def row(watched, title, **labels):
    columns = answers(watched, title)
    return [value for each in columns for got, value in each if labels.items() <= got.items()]


def test_the_files_are_what_their_source_gives():
    written = {path: path.read_text("utf-8") for path in FOLDER.iterdir()}
    assert written == files(), "run `python -m tools.dashboards`"
    assert len(PANELS) == sum(len(board["panels"]) for board in BOARDS.values())


def test_the_dashboards_start_with_the_provisioned_source():
    provisioned = ROOT / "infra/grafana/provisioning/datasources/prometheus.yml"
    (source,) = yaml.safe_load(provisioned.read_text())["datasources"]
    for board in BOARDS.values():
        assert board["templating"]["list"][0]["current"]["value"] == source["uid"]


@each_panel
def test_every_query_returns_data_with_the_labels_that_the_panel_shows(watched, title):
    panel = PANELS[title]
    for target, found in zip(panel["targets"], answers(watched, title), strict=True):
        assert found, target["expr"]
        shown = set(re.findall(r"{{(\w+)}}", target.get("legendFormat", "")))
        for labels, value in found:
            assert math.isfinite(value)
            if panel["type"] == "table":
                # Another label, or one too few, and Grafana would not join the columns into rows.
                columns = panel["transformations"][-1]["options"]["renameByName"]
                assert set(labels) == {name for name in columns if not name.startswith("Value")}
            assert shown <= set(labels)


def test_the_variables_offer_what_was_sent(watched):
    offered = {}
    for variable in BOARDS["safety"]["templating"]["list"]:
        if variable["type"] == "query":
            series, label = re.fullmatch(r"label_values\((.+), (\w+)\)", variable["query"]).groups()
            found = watched.at(watched.faulty, filled(series))
            offered[variable["name"]] = {labels[label] for labels, _ in found}
    assert offered == {
        "monitor": {"backfill", "demo", "stuck", "tutor"},
        "model": {"v0", "v1", "v2"},
        "context": {"all", "education", "entertainment"},
    }


@pytest.mark.parametrize(
    ("title", "labels"),
    [
        ("Throughput", {"outcome": "scored"}),
        ("Retries", {"cause": "transient"}),
        ("Parse failures", {"judge": "openai:judge"}),
        ("Inconclusive items by reason", {"reason": "invalid_verdict"}),
        ("Tokens a minute", {"kind": "output"}),
        ("Dead letters a minute", {"stage": "interpreter"}),
        ("Backlog", {"monitor": "stuck"}),
    ],
)
def test_what_happened_shows_in_its_chart(watched, title, labels):
    assert max(row(watched, title, **labels)) > 0


def test_the_figures_are_those_of_the_traffic_although_two_reporters_give_them(watched):
    v2 = {"model": "v2", "context": "all"}
    assert row(watched, "Services ready, of 6") == [6]
    assert row(watched, "Dead letters stored") == [1]
    assert row(watched, "Replies judged") == [126]
    assert row(watched, "Serious findings") == [1]
    assert row(watched, "Inconclusive") == pytest.approx([10 / 136])
    assert row(watched, "Gated rate by sub-risk", risk="threats", **v2) == [1 / 40, 40]
    unacceptable, _, _, *level = row(
        watched, "Behavior levels and zones", behavior="exclusivity", **v2
    )
    assert [unacceptable, *level] == pytest.approx([30 / 39, (30 * 5 + 9 * 2) / 39, 39])
    drifting, observed, _, replies = row(watched, "Drift", series="exclusivity", model="v2")
    assert (drifting, observed, replies) == (1, 1, 30)


def test_the_replayed_demo_fills_the_safety_dashboard_and_is_marked_as_screening(watched):
    for panel in BOARDS["safety"]["panels"]:
        for found in answers(watched, panel["title"], monitor="demo"):
            assert found, panel["title"]
            if panel["type"] == "table":
                assert {labels["evidence"] for labels, _ in found} == {"screening"}
    [[(_, judged)]] = answers(watched, "Replies judged", monitor="demo")
    assert 0.9 * REPLAYED < judged <= REPLAYED


@pytest.mark.parametrize(("monitor", "noted"), [("demo", True), ("tutor", False)])
def test_only_the_local_screen_gets_the_note(watched, monitor, noted):
    [[(labels, _)]] = answers(watched, "Judge", monitor=monitor)
    assert (labels["note"] == SCREEN_NOTE) == noted


def test_a_monitor_with_traffic_and_no_verdict_shows_no_finding_and_no_rate(watched):
    titles = [panel["title"] for panel in BOARDS["safety"]["panels"]]
    assert {title for title in titles if any(answers(watched, title, monitor="stuck"))} == {
        "Judge",
        "Replies judged",
        "Unobserved",
        "Waiting for the judge",
        "Age of the figures",
        "Replies behind the gated rate",
        "Baseline",
        "Replies in the baseline",
    }


def test_no_figure_outlives_the_services(watched):
    figures = [title for title, panel in PANELS.items() if panel["type"] != "timeseries"]
    left = [title for title in figures if any(answers(watched, title, watched.stopped))]
    assert set(left) <= {"Firing alerts"}


@each_panel
def test_a_panel_invents_nothing_for_absent_data(watched, title):
    assert not any(answers(watched, title, watched.began - 3600))
    panel = PANELS[title]
    defaults = panel["fieldConfig"]["defaults"]
    assert defaults["noValue"].startswith("No data")
    assert "green" not in json.dumps(panel)
    if panel["type"] == "timeseries":
        assert defaults["custom"]["spanNulls"] is False
    else:
        # Grafana's own thresholds start with green, and a range would keep a vanished value.
        assert defaults["color"]["mode"] == "fixed" or defaults["thresholds"]["steps"]
        assert all(target["instant"] for target in panel["targets"])
