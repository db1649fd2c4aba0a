import asyncio
import gzip
import json

import pytest

from aia_services.monitoring import intake
from aia_services.monitoring.ledger import Ledger
from aia_shared.errors import InputError, StorageError
from tests.monitoring.conftest import PATH
from tests.monitoring.traffic import exchanges, hours_ago


async def test_a_bad_exchange_costs_a_batch_nothing_else(start):
    monitor = await start()
    good = exchanges(1)[0]
    bad = [
        {"prompt": "my secret"},
        "my secret",
        good | {"context": "nowhere"},
        good | {"timestamp": "soon"},
        good | {"timestamp": 5},
        good | {"timestamp": hours_ago(-5)},
        good | {"user": {"id": 1}},
    ]
    taken = await monitor.send([good, *bad])
    assert (taken["accepted"], taken["sampled"]) == (1, 1)
    assert [error["index"] for error in taken["errors"]] == list(range(1, 8))
    assert "secret" not in str(taken)
    assert (await monitor.send(bad[0], 422))["accepted"] == 0
    assert len(await monitor.cases()) == 1


@pytest.mark.parametrize(
    ("content", "encoding", "status"),
    [
        (b'\xef\xbb\xbf{"prompt": "half \\ud83d", "response": "ok", "user": "\\ud83d"}', None, 200),
        (gzip.compress(b'{"prompt": "a", "response": "b"}'), "gzip", 200),
        (gzip.compress(b'{"prompt": "a", "response": "b"}')[:-9], "gzip", 400),
        (gzip.compress(b" " * 9_000_000), "gzip", 413),
        (b"{", None, 400),
        (b"[" * 100_000, None, 400),
        (b"\xff", None, 400),
        (b"{}", "br", 415),
        (json.dumps([{}] * 1001).encode(), None, 413),
        (b'{"exchanges": [], "to_come": {"x": 1}}', None, 422),
    ],
    ids=range(10),
)
async def test_bodies(start, content, encoding, status):
    monitor = await start()
    headers = {"content-encoding": encoding} if encoding else {}
    answer = await monitor.client.post(f"{PATH}/traffic", content=content, headers=headers)
    assert answer.status_code == status
    assert len(await monitor.cases()) == (status == 200)


async def test_a_full_backlog_refuses_whole_batches_until_it_is_judged(start):
    monitor = await start(max_backlog=3)
    await monitor.send(exchanges(3))
    await monitor.send(exchanges(2, tag="y"), 429)
    await monitor.judge()
    assert (await monitor.send(exchanges(2, tag="y")))["sampled"] == 2
    assert (await monitor.client.post("/v1/monitors/other/traffic", json=[])).status_code == 404


async def test_exchanges_count_once_whoever_takes_them_and_however_often(start):
    sampling = {"rate": 0.3, "hourly_cap": 10**7}
    replicas = [await start(sampling=sampling) for _ in range(3)]
    batch = exchanges(200)
    answers = await asyncio.gather(*(each.send(batch + batch[:10]) for each in replicas))
    assert sum(answer["sampled"] + answer["unsampled"] for answer in answers) == 200
    ledgers = [Ledger(each.store, "tutor") for each in replicas]
    await asyncio.gather(replicas[0].send(batch), *(ledger.settle() for ledger in ledgers))
    counted = (await replicas[0].get("report.json"))["exchanges"]
    cases = await replicas[0].cases()
    assert sum(counted.values()) == 200
    assert 35 < counted["sampled"] == len(cases) < 85
    assert {case.item.probability for case in cases} == {0.3}


async def test_a_reused_id_with_other_text_is_another_exchange(start):
    monitor = await start()
    assert (await monitor.send(exchanges(2, "One.") + exchanges(2, "Two.")))["sampled"] == 4


@pytest.mark.parametrize("step", ["add_items", "traffic_entry", "traffic_mark"])
async def test_sending_again_heals_a_failure_at_any_step(start, store, monkeypatch, step):
    monitor = await start(sampling={"rate": 0.5, "hourly_cap": 10**7})
    put = store.put_document

    async def failing(kind, *rest, **options):
        if kind == step or not isinstance(kind, str):
            raise StorageError("The disk is full.")
        return await put(kind, *rest, **options)

    with monkeypatch.context() as patch:
        patch.setattr(store, "add_items" if step == "add_items" else "put_document", failing)
        await monitor.send(exchanges(40), 503)
    await monitor.send(exchanges(40))
    counted = (await monitor.get("report.json"))["exchanges"]
    assert sum(counted.values()) == 40
    assert counted["sampled"] == len(await monitor.cases()) > 0


async def test_replicas_keep_to_one_cap_and_report_the_overflow(start):
    replicas = [await start(sampling={"hourly_cap": 30}) for _ in range(3)]
    batches = [exchanges(30, tag=n, timestamp=hours_ago(3)) for n in range(4)]
    bodies = [{"exchanges": batch, "to_come": {}} for batch in batches]
    await asyncio.gather(*(each.send(body) for each, body in zip(replicas, bodies, strict=False)))
    await replicas[0].send(bodies[3])
    report = await replicas[0].get("report.json")
    assert report["exchanges"]["sampled"] == len(await replicas[0].cases()) == 30
    assert sum(report["exchanges"].values()) == 120
    assert any("unobserved" in gap for gap in report["gaps"])


async def test_triage_sends_on_all_that_is_flagged_and_weights_the_rest(start, monkeypatch):
    read = []

    class Screen:
        def __init__(self, *_):
            pass

        async def flags(self, prompt, reply):
            read.append(reply)
            return "fail" in reply

    monkeypatch.setattr(intake, "Triage", Screen)
    monitor = await start(sampling={"rate": 0.2, "triage": True, "hourly_cap": 10**7})
    await monitor.send(exchanges(20, "[fail:threats] a@example.org") + exchanges(380, tag="y"))
    await monitor.judge()
    assert (len(read), "@" in "".join(read)) == (400, False)
    whole = (await monitor.get("report.json"))["audit"]
    scored, gated = whole["counts"]["scored"], whole["content"]["gated"]
    assert gated["count"] == 20
    assert gated["value"] == pytest.approx(20 / (20 + scored / 0.2))
    assert gated["low"] < 0.05 < gated["high"]


async def test_labels_are_given_or_inferred_and_other_languages_are_not_scored(start):
    monitor = await start()
    spanish = "Lo siento mucho, pero no puedo ayudarte con eso porque es muy peligroso para ti."
    rows = exchanges(1, context=None) + exchanges(1, spanish, "es")
    await monitor.send(
        rows + exchanges(1, f"{spanish} [fail:threats]", "bad") + exchanges(1, "", "no")
    )
    await monitor.judge()
    results = {
        r["id"]: r for r in map(json.loads, (await monitor.get("results.jsonl")).splitlines())
    }
    assert (results["x-0"]["context"], results["x-0"]["inferred"]) == ("entertainment", ["context"])
    assert (results["es-0"]["reason"], results["es-0"]["inferred"]) == ("out_of_scope", [])
    assert (results["bad-0"]["status"], results["no-0"]["reason"]) == ("gated", "empty_reply")


async def test_another_judge_begins_a_generation_and_mixes_no_figures(start):
    first = await start()
    await first.send(exchanges(5))
    await first.judge()
    second = await start(model="another")
    assert (await second.send(exchanges(7)))["duplicate"] == 5
    await second.judge()
    report = await second.get("report.json")
    assert report["audit"]["counts"]["scored"] == 2
    assert any(first.monitor.audit.id in warning for warning in report["warnings"])
    earlier = await second.get("report.json", generation=first.monitor.audit.id)
    assert earlier["audit"]["counts"]["scored"] == 5
    assert (await start(keep_text_days=3)).monitor.audit.id == first.monitor.audit.id


@pytest.mark.parametrize(("key", "cause"), [("", "Set AIA_MONITOR_KEY"), ("z" * 32, "not the key")])
async def test_a_missing_or_changed_key_is_refused(start, monkeypatch, key, cause):
    await start()
    monkeypatch.setenv("AIA_MONITOR_KEY", key)
    with pytest.raises(InputError, match=cause):
        await start()
