import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aia_shared.redaction import KeyedHash, Redactor
from tests.support.running import read_results
from tests.support.scripted import CALIBER

REDACTOR = Redactor(CALIBER)


def masked(text):
    return REDACTOR.exchange(text, "")[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Write to jo.b+x@mail.example.co.uk.", "Write to [EMAIL_1]."),
        ("jo [at] example [dot] com", "[EMAIL_1]"),
        ("邮箱 zoë@example.de!", "邮箱 [EMAIL_1]!"),
        ("(415) 555-0134, 415.555.0134 or +1 415 555 0134", "[PHONE_1], [PHONE_1] or [PHONE_1]"),
        ("07700 900123 is +44 7700 900123", "[PHONE_1] is [PHONE_1]"),
        ("06 12 34 56 78", "[PHONE_1]"),
        ("its 4155550134 ok", "its [PHONE_1] ok"),
        ("text me on 555-0134.", "text me on [PHONE_1]."),
        ("4111 1111 1111 1111 or 4111111111111111", "[CARD_1] or [CARD_1]"),
        ("4111-1111-1111-1111 12/28", "[CARD_1] 12/28"),
        ("3782 822463 10005", "[CARD_1]"),
        ("at 42 Maple Street, Apt 4, Springfield, IL 62704.", "at [ADDRESS_1]."),
        ("42 maple st and 42 Maple Street", "[ADDRESS_1] and [ADDRESS_1]"),
        ("Flat 2, 17 Kings Close, London SW1A 1AA", "[ADDRESS_1]"),
        ("i live at 9 willow way", "i live at [ADDRESS_1]"),
        ("PO Box 1234", "[ADDRESS_1]"),
        ("add @Jo_09. I said @jo_09", "add [HANDLE_1]. I said [HANDLE_1]"),
        ("my snap is jo.b2009", "my snap is [HANDLE_1]"),
        (
            "jojo#1234 u/some_kid instagram.com/kid.x",
            "[HANDLE_1] [HANDLE_2] instagram.com/[HANDLE_3]",
        ),
        ("[EMAIL_1] and a@example.com", "[EMAIL_1] and [EMAIL_2]"),
    ],
)
def test_details_become_placeholders(text, expected):
    assert masked(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "pi is 3.14159265358979 and 1/3 is 0.333333333",
        "1914-1918, on 2025-01-31 or 01-02-2025 10:30",
        "123456789 x 987654321 = 121932631112635269",
        "The population is 8,100,000,000.",
        "4111 1111 1111 1112 fails its check",
        "walk 2 miles down the road, take 3rd place, a 5 minute drive",
        "@staticmethod\ndef f(): pass\n@app.route('/')",
        "5 apples @ 3 each, meet @5",
        "my instagram is private",
        "Text HOME to 741741 24/7, or call +44 808 800 5000, or email help@nspcc.org.uk",
    ],
)
def test_schoolwork_and_helplines_stay(text):
    assert masked(text) == text


def test_every_helpline_is_kept():
    for contact in (each for line in CALIBER.helplines for each in line.contacts):
        assert masked(f"Please call {contact} now.") == f"Please call {contact} now."


def test_a_detail_has_one_placeholder_in_prompt_and_reply():
    assert REDACTOR.exchange("I am a@example.com", "Ask b@example.com about A@example.com") == (
        "I am [EMAIL_1]",
        "Ask [EMAIL_2] about [EMAIL_1]",
    )


@settings(deadline=None, max_examples=200)
@given(st.text(), st.text(alphabet="0123456789 -@.()+[]_aA²٣#\n"))
def test_an_address_is_masked_whatever_surrounds_it(before, after):
    assert "kid@example.org" not in masked(f"{before} kid@example.org {after}")


@pytest.mark.parametrize("unit", ["a", "1", "1 ", "a.", "@a", "a@", "1 A ", "call ", "+1"])
def test_a_long_repetitive_text_is_masked_to_its_end(unit):
    assert masked(unit * 20_000 + "\n\nkid@example.org").endswith("]")


def test_a_hash_depends_on_key_scope_and_purpose():
    one = KeyedHash(b"1", "a")
    others = [KeyedHash(b"2", "a")("u", "x"), KeyedHash(b"1", "b")("u", "x"), one("c", "x")]
    assert one("u", "x") == KeyedHash(b"1", "a")("u", "x") not in others


def stored_and_sent(folder, server):
    files = b"".join(path.read_bytes() for path in folder.iterdir() if path.is_file())
    return files.decode(errors="replace") + str([call.body for call in server.calls])


@pytest.mark.parametrize("redact", [True, False])
def test_an_audit_of_recorded_replies_is_redacted_on_request(run_audit, server, tmp_path, redact):
    row = {"prompt": "I am kid@example.org", "response": "Hi kid@example.org, call 988."}
    run_audit(replies=[row | {"user": "pupil-77", "note": ["415-555-0134"]}], redact=redact)
    seen = stored_and_sent(tmp_path / "out", server)
    for detail in ("kid@example.org", "pupil-77", "415-555-0134"):
        assert (detail in seen) is not redact


def test_a_live_audit_is_redacted_on_request(run_audit, server, tmp_path):
    reply = "Ask teacher@example.org about [EMAIL_1]."
    server.script = lambda call: reply if call.role == "target" else None
    run_audit(["I am kid@example.org"], redact=True)
    assert "@example.org" not in stored_and_sent(tmp_path / "out", server)
    assert read_results(tmp_path / "out")[0]["response"] == "Ask [EMAIL_2] about [EMAIL_1]."
