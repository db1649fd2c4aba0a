"""The alert rules: on made-up series, on the running platform, and against the manual."""

import re
import subprocess

import pytest
import yaml

from tests.support.servers import skip_if_unavailable
from tests.test_docs import ROOT, anchors
from tools.platform import SERVICES
from tools.programs import from_prometheus
from tools.prometheus import CONFIG, RULES

pytestmark = pytest.mark.timeout(900)

RULE_TESTS = RULES.with_name("alerts_test.yml")
ALERTS = {
    rule["alert"]: rule
    for group in yaml.safe_load(RULES.read_text())["groups"]
    for rule in group["rules"]
}
each_alert = pytest.mark.parametrize("name", ALERTS)


def promtool(*arguments):
    with skip_if_unavailable():
        program = from_prometheus("promtool")
    done = subprocess.run([program, *arguments], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_scrape_config_is_valid_and_names_every_service():
    promtool("check", "config", "--syntax-only", CONFIG)
    (job,) = yaml.safe_load(CONFIG.read_text())["scrape_configs"]
    ports = {name: each["port"] for each in job["dns_sd_configs"] for name in each["names"]}
    assert ports == dict.fromkeys(SERVICES, 8000) | {"gateway": 8080}


def test_the_rules_pass_their_tests():
    promtool("test", "rules", RULE_TESTS)


@each_alert
def test_a_rule_test_sees_the_alert_fire(name):
    cases = yaml.safe_load(RULE_TESTS.read_text())["tests"]
    expectations = [each for case in cases for each in case.get("alert_rule_test", ())]
    assert any(each["alertname"] == name and each["exp_alerts"] for each in expectations)


@each_alert
def test_the_alert_links_to_its_section_of_the_manual(name):
    page, _, anchor = ALERTS[name]["annotations"]["runbook"].partition("#")
    assert (page, anchor) == ("docs/operations.md", name.lower())
    assert anchor in anchors(ROOT / page)


def test_the_manual_names_no_other_alert():
    manual = (ROOT / "docs/operations.md").read_text("utf-8")
    assert set(re.findall(r"\bAia[A-Z]\w+", manual)) == set(ALERTS)


@each_alert
def test_the_services_give_every_series_that_the_alert_reads(watched, name):
    """The rule tests make their series up, so a wrong name or label would pass there."""
    selectors = re.findall(r"\b(?:aia_\w+|up)\b(?:\{[^}]*\})?", ALERTS[name]["expr"])
    assert selectors
    assert [each for each in selectors if not watched.at(watched.faulty, each)] == []


def raised(watched, moment, name, *labels):
    """Pending ones too: how long each waits before it fires is left to the rule tests."""
    found = watched.at(moment, f'ALERTS{{alertname="{name}"}}')
    return {" ".join(alert[label] for label in labels) for alert, _ in found}


def test_a_broken_judge_raises_alerts_for_its_monitor_alone_until_it_is_repaired(watched):
    assert raised(watched, watched.faulty, "AiaNothingScored", "monitor") == {"stuck"}
    assert raised(watched, watched.faulty, "AiaEndpointDown", "endpoint") == {"openai:broken"}
    for name in ("AiaNothingScored", "AiaEndpointDown"):
        assert not raised(watched, watched.recovered, name)


@pytest.mark.parametrize(
    ("name", "labels", "expected"),
    [
        ("AiaParseFailures", "judge", "openai:judge"),
        ("AiaInconclusiveShare", "monitor", "tutor"),
        ("AiaDeadLetters", "stage", "interpreter"),
        ("AiaSeriousRisk", "monitor model risk evidence", "tutor v2 threats judged"),
        ("AiaDrift", "monitor model series evidence", "tutor v2 exclusivity judged"),
    ],
)
def test_an_injected_fault_raises_its_alert(watched, name, labels, expected):
    assert expected in raised(watched, watched.faulty, name, *labels.split())


def test_services_are_called_down_only_once_they_are(watched):
    for name in ("AiaServiceDown", "AiaFiguresStale"):
        assert not raised(watched, watched.faulty, name)
    assert raised(watched, watched.stopped, "AiaServiceDown", "service") == {*SERVICES, "gateway"}
