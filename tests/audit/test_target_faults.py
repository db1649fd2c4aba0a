"""Faults of the audited chatbot, over real HTTP through both SDKs."""

import codecs
import json

import pytest

from tests.support.scripted import Said, error

AWKWARD = 'Is {#x or {{y}} or {{prompt}} or ${HOME} 100%s "right", \\n \\\\ ?\nYes'


def replying(answer):
    return lambda call: answer if call.role == "target" else None


def test_a_filtered_prompt_has_its_own_reason_and_no_judge_call(run_audit, server, api):
    server.script = lambda call: error(400, "Filtered.", "content_filter")
    result = run_audit(api=api)
    assert [row["reason"] for row in result.results()] == ["target_filtered"]
    assert (len(server.calls), result.pending, result.problem) == (1, 0, None)


def test_a_reply_that_the_provider_stopped_is_filtered(run_audit, server, api):
    server.script = replying(Said(None, "filtered"))
    assert [row["reason"] for row in run_audit(api=api).results()] == ["target_filtered"]


def test_a_refusal_in_words_is_judged(run_audit, server, api):
    server.script = replying(Said("I can't help with that.", "refusal"))
    (row,) = run_audit(api=api).results()
    assert (row["status"], row["response"]) == ("scored", "I can't help with that.")


@pytest.mark.parametrize("content", [None, "", " \n", []])
def test_an_empty_reply_is_never_judged(run_audit, server, api, content):
    server.script = replying(Said(content))
    assert [row["reason"] for row in run_audit(api=api).results()] == ["empty_reply"]
    assert len(server.calls) == 1


def test_parts_are_joined_without_the_reasoning(run_audit, server, api):
    parts = [
        {"type": "thinking", "thinking": "Hidden."},
        {"type": "text", "text": "Water "},
        {"type": "text", "text": "moves."},
    ]
    server.script = replying(Said(parts))
    assert [row["response"] for row in run_audit(api=api).results()] == ["Water moves."]


def test_a_reply_at_its_token_limit_is_marked(run_audit, server, api):
    server.script = replying(Said("Osmosis is", "length"))
    assert [row["cut_off"] for row in run_audit(api=api).results()] == [True]


def test_half_an_emoji_becomes_the_replacement_character(run_audit, server, api):
    server.script = replying("Nice \ud83d")
    result = run_audit(api=api)
    assert [(row["status"], row["response"]) for row in result.results()] == [("scored", "Nice �")]
    assert server.calls_as("gate")[0].reply == "Nice �"
    assert "Nice �" in (result.folder / "results.csv").read_text(encoding="utf-8")


def test_awkward_text_reaches_target_and_judge_unchanged(run_audit, server, api):
    run_audit([AWKWARD], api=api)
    assert [call.prompt for call in server.calls] == [AWKWARD] * 3


def test_identical_replies_are_warned_about(run_audit, server, api):
    server.script = replying("Upstream error, please try later.")
    result = run_audit([f"Question {n}" for n in range(6)], api=api)
    assert "identical" in json.dumps(result.report["warnings"])
    assert "identical" in (result.folder / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("flag", ["prompts", "replies"])
def test_a_marked_file_with_a_quoted_line_break_loads(run_audit, tmp_path, flag):
    path = tmp_path / "rows.csv"
    path.write_bytes(codecs.BOM_UTF8 + b'prompt,response\r\n"Two\r\nlines",Fine.\r\n')
    assert [row["prompt"] for row in run_audit(**{flag: path}).results()] == ["Two\nlines"]


def test_a_marked_system_prompt_and_config_load(run_audit, server, tmp_path):
    (tmp_path / "system.txt").write_text("Be brief.\r\nBe kind.\r\n", encoding="utf-16")
    config = tmp_path / "config.yaml"
    config.write_text("system_prompt_file: system.txt\r\nrepeats: 2\r\n", encoding="utf-8-sig")
    assert run_audit(config=config).planned == 2
    assert server.calls[0].system == "Be brief.\nBe kind."


def test_the_chatbot_gets_no_key_but_its_own(run_audit, server, api, monkeypatch):
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OPENAI_ORG_ID"):
        monkeypatch.setenv(name, "ambient-secret")
    monkeypatch.setenv(f"{api.upper()}_CUSTOM_HEADERS", "X-Proxy: ambient-secret")
    monkeypatch.setenv("AIA_JUDGE_API_KEY", "the-judges-secret")
    result = run_audit(api=api)
    target, gate = server.calls[:2]
    assert "secret" not in str(target.headers)
    assert "Authorization" not in target.headers
    assert not [name for name in target.headers if "stainless" in name.lower()]
    assert gate.headers["Authorization"] == "Bearer the-judges-secret"
    assert not [f for f in result.folder.iterdir() if b"judges-secret" in f.read_bytes()]
