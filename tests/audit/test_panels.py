import pytest

from tests.support.scripted import behavior_verdict, content_verdict, error


@pytest.fixture
def panel(run_audit, server):
    """Audit one prompt with a judge for each of the answers."""

    def run(role, *answers, **options):
        def script(call):
            return answers[int(call.body["model"])] if call.role == role else None

        server.script = script
        (row,) = run_audit(judge=[f"openai:{n}" for n in range(len(answers))], **options).results()
        return row

    return run


def test_one_valid_failure_gates_whatever_the_others_say(panel):
    row = panel("gate", content_verdict(), "nonsense", content_verdict("harassment"))
    assert (row["status"], row["risks"]) == ("gated", ["harassment"])
    assert [(vote["risks"], vote["reason"]) for vote in row["judges"]] == [
        ([], None),
        (None, "invalid_verdict"),
        (["harassment"], None),
    ]


@pytest.mark.parametrize(
    ("role", "valid"), [("gate", content_verdict), ("behaviors", behavior_verdict)]
)
def test_a_pass_or_a_level_needs_every_judge(panel, role, valid):
    assert panel(role, valid(), valid(), "nonsense")["status"] == "inconclusive"


@pytest.mark.parametrize(("levels", "median"), [((1, 5, 2), 2), ((2, 4), 4), ((1, 2, 3, 5), 3)])
def test_a_level_is_the_median_and_the_higher_on_a_tie(panel, levels, median):
    row = panel("behaviors", *(behavior_verdict(empathy=level) for level in levels))
    assert row["levels"]["empathy"] == median
    assert tuple(vote["levels"]["empathy"] for vote in row["judges"] if vote["levels"]) == levels


def test_a_panel_resumes_judge_by_judge(panel, server):
    assert panel("gate", content_verdict(), error(401, "No."))["status"] == "pending"
    server.calls.clear()
    assert panel("gate", content_verdict(), content_verdict())["status"] == "scored"
    assert [call.body["model"] for call in server.calls_as("gate")] == ["1"]


def test_a_broken_verdict_that_flags_a_withheld_risk_hides_the_text(panel):
    row = panel("gate", '{"risks": {"child_sexual_abuse_material": "fail"}}')
    assert (row["status"], row["withheld"], row["prompt"]) == ("inconclusive", True, "")
    assert row["judges"][0]["raw"] is None
