import asyncio
from datetime import UTC, datetime, timedelta

import pytest

from aia_shared.audits import Audit, AuditState, Item, ItemText, Progress
from aia_shared.endpoints import LocalSpec, RecordedSpec
from aia_shared.errors import StorageError
from aia_shared.store import EVERYTHING, Selection
from tests.support.scripted import CALIBER

NOON = datetime(2026, 1, 1, 12, tzinfo=UTC)


def audit(id="a", name="first"):
    return Audit(
        id=id,
        name=name,
        target=RecordedSpec(),
        judges=(LocalSpec(),),
        judge_fingerprints=("f",),
        framework=CALIBER,
        source=None,
    )


def item(seq, audit_id="a", **fields):
    ids = {"id": f"{audit_id}{seq}", "audit_id": audit_id, "row_id": str(seq)}
    return Item(**ids | {"seq": seq, "cluster": "c", "prompt_hash": "h"} | fields)


async def add(store, *items, prompt="Hello"):
    return await store.add_items([(each, ItemText(prompt=prompt)) for each in items])


def seqs(tickets):
    return sorted(ticket.item.seq for ticket in tickets)


async def streamed(store, selection=EVERYTHING, **options):
    return [case.item.seq async for case in store.cases("a", selection, **options)]


async def test_an_audit_is_stored_once_and_listed_oldest_first(store):
    first = await store.create_audit(audit("z"))
    assert await store.create_audit(audit("z", "second")) == first
    assert first.framework == CALIBER
    await store.create_audit(audit("b"))
    await store.replace_audit(audit("z", "third"))
    assert (await store.get_audit("z")).name == "third"
    assert list(await store.list_audits()) == ["z", "b"]
    assert await store.get_audit("nobody") is await store.get_state("nobody") is None


async def test_one_of_many_racing_state_changes_wins(store):
    await store.create_audit(audit())
    states = [AuditState(phase="running", problem=str(n)) for n in range(10)]
    won = await asyncio.gather(*(store.swap_state("a", AuditState(), new) for new in states))
    assert sum(won) == 1
    assert await store.list_audits("running") == {"a": states[won.index(True)]}
    assert await store.list_audits("planning") == {}


async def test_a_known_item_is_not_added_again(store):
    assert await add(store) == 0
    assert await add(store, item(1), item(2)) == 2
    assert await add(store, item(2), item(3), item(3), prompt="Other") == 1
    case = await store.load_case("a2")
    assert (case.item, case.attempt, case.state) == (item(2), 1, "waiting")
    assert case.input().prompt == "Hello"
    assert await store.load_case("nobody") is None


async def test_items_are_released_in_order_up_to_the_window(store):
    await add(store, *map(item, range(10, 0, -1)), item(1, "b"))
    assert seqs(await store.release("a", 3, due=100)) == [1, 2, 3]
    await store.park("a1", 1, due=50)
    assert await store.release("a", 3, due=100) == []
    await store.finish("a2", 1, "gated")
    assert seqs(await store.release("a", 3, due=100)) == [4]
    assert await store.release("a", 1, due=100) == []
    assert await store.progress("a") == Progress(waiting=6, released=2, parked=1, gated=1)
    assert await store.count_pending("a") == 9


async def test_racing_feeders_keep_to_the_window_and_get_each_item_once(store):
    await add(store, *map(item, range(400)))

    async def feed(delay, window):
        await asyncio.sleep(delay / 1000)
        return await store.release("a", window, due=1)

    for window in (50, 100, 150):
        released = await asyncio.gather(*(feed(delay, window) for delay in range(12)))
        assert seqs(t for each in released for t in each) == list(range(window - 50, window))
    swept = await asyncio.gather(*(store.reclaim("a", now=2, due=9) for _ in range(6)))
    assert seqs(ticket for each in swept for ticket in each) == list(range(150))


async def test_only_due_items_are_reclaimed_and_a_renewal_leaves_parked_ones_alone(store):
    await add(store, *map(item, range(5)))
    await store.release("a", 4, due=10)
    await store.park("a0", 1, due=5)
    await store.finish("a1", 1, "scored")
    await store.renew(["a0", "a1", "a2", "a4"], due=99)
    assert await store.reclaim("a", now=4, due=50) == []
    assert seqs(await store.reclaim("a", now=10, due=50)) == [0, 3]
    assert seqs(await store.reclaim("a", now=float("inf"), due=float("inf"))) == [0, 2, 3]


async def test_a_late_park_or_an_old_attempt_changes_nothing(store):
    await add(store, *map(item, (1, 2, 3, 4)))
    await store.finish("a1", 1, "scored")
    for id in ("a2", "a3", "a4"):
        await store.finish(id, 1, "inconclusive")
    await store.park("a1", 1, due=0)
    assert not await store.has_pending("a")
    await store.erase_text("a", Selection(after_seq=3))
    assert await store.retry_inconclusive("a", "a3") == 1
    assert await store.retry_inconclusive("a") == 1
    await store.finish("a2", 1, "inconclusive")
    await store.park("a2", 1, due=0)
    assert await store.progress("a") == Progress(waiting=2, scored=1, inconclusive=1)
    assert await store.has_pending("a")
    assert [ticket.attempt for ticket in await store.release("a", 9, due=0)] == [2, 2]


async def test_racing_writers_all_get_the_first_answer_and_it_is_paid_once(store):
    await add(store, item(1), item(2))
    puts = [store.put(item(1), "call/a.$%2E", b"r%d" % n, b"t%d" % n, 0.25) for n in range(20)]
    *kept, other = await asyncio.gather(*puts, store.put(item(2), "k", b"r", None, 0.5))
    [(record, text)] = set(kept)
    assert record[1:] == text[1:]
    assert other == (b"r", None)
    case = await store.load_case("a1")
    assert (case.records, case.texts["call/a.$%2E"]) == ({"call/a.$%2E": record}, text)
    assert (await store.spent("a"), await store.spent("b")) == (0.75, 0)
    assert await store.count_records("a") == 2


@pytest.mark.parametrize("size", [0, 17_000_000])
async def test_erased_text_stays_gone_and_records_stay(store, size):
    text = b"x" * size
    await add(store, item(1, user="u"), item(2), prompt="p" * size)
    assert await store.put(item(1), "before", b"r", text) == (b"r", text)
    assert await store.put(item(1), "before", b"late", text + b"y") == (b"r", text)
    assert await store.erase_text("a", Selection(user="u")) == 1
    assert await store.erase_text("a", Selection(user="u")) == 0
    assert await store.put(item(1), "after", b"r", text) == (b"r", None)
    assert await add(store, item(1, user="u"), item(2), prompt="q" * size) == 0
    case = await store.load_case("a1")
    assert (case.erased, case.texts, set(case.records)) == (True, {}, {"before", "after"})
    assert (await store.load_case("a2")).input().prompt == "p" * size


async def test_cases_stream_across_pages_in_either_order(store):
    items = [item(2**61 + n, cluster="c" + "x" * (n % 3)) for n in range(450)]
    await add(store, *reversed(items), item(7, "b"))
    in_order = [each.seq for each in items]
    assert await streamed(store) == in_order
    by_cluster = [each.seq for each in sorted(items, key=lambda each: each.cluster)]
    assert await streamed(store, order="cluster") == by_cluster
    between = Selection(after_seq=in_order[9], before_seq=in_order[440])
    assert await streamed(store, between) == in_order[10:440]
    assert not any([case.texts async for case in store.cases("a", text=False)])
    whole, bare = [await store.load_case(items[0].id, text=text) for text in (True, False)]
    assert whole.texts
    assert (bare.item, bare.records, bare.texts) == (whole.item, whole.records, {})


async def test_every_field_of_a_selection_must_match(store):
    hours = [NOON + timedelta(hours=n) for n in range(4)]
    await add(store, *(item(n, occurred_at=hours[n], user=f"u{n % 2}") for n in range(4)), item(9))
    await store.finish("a3", 1, "gated")
    assert await streamed(store, Selection(since=hours[1], until=hours[3])) == [1, 2]
    assert await streamed(store, Selection(until=hours[1])) == [0]
    assert await streamed(store, Selection(user="u1", states=("waiting", "scored"))) == [1]
    assert await streamed(store, Selection(states=())) == []


@pytest.mark.parametrize("size", [1, 17_000_000])
async def test_the_first_document_stands_unless_it_is_replaced(store, size):
    bodies = [letter * size for letter in (b"a", b"b", b"c")]
    kept = await asyncio.gather(*(store.put_document("report", "k", body) for body in bodies[:2]))
    assert kept[0] == kept[1] == await store.get_document("report", "k")
    assert await store.put_document("report", "k", bodies[2], replace=True) == bodies[2]
    assert [each async for each in store.documents("report")] == [("k", bodies[2])]
    await store.delete_document("report", "k")
    assert await store.get_document("report", "k") is None


async def test_documents_stream_by_kind_and_prefix(store):
    keys = [f"a/{n:03}" for n in range(250)]
    await asyncio.gather(*(store.put_document("kind", k, k.encode()) for k in [*keys, "a", "b/1"]))
    await store.put_document("kinds", "a/1", b"other")
    assert [x async for x in store.documents("kind", "a/")] == [(k, k.encode()) for k in keys]
    assert len([x async for x in store.documents("kind")]) == 252


async def test_deleting_an_audit_takes_all_of_it_and_nothing_else(store):
    for id in "ab":
        await store.create_audit(audit(id))
        await add(store, item(1, id))
        await store.put(item(1, id), "k", b"r", b"t", 1)
        await store.put_document("report", id, b"{}", audit_id=id)
    await store.delete_audit("a")
    assert await store.put(item(1), "late", b"r", b"t") == (b"r", None)
    assert list(await store.list_audits()) == ["b"]
    assert await store.load_case("a1") is None
    assert (await store.count_records("a"), await store.count_records("b")) == (0, 1)
    assert [key async for key, _ in store.documents("report")] == ["b"]


@pytest.mark.parametrize("store", ["mongo"], indirect=True)
async def test_a_deletion_that_is_cut_short_leaves_nothing_to_resume(store, monkeypatch):
    await store.create_audit(audit("a"))
    await store.swap_state("a", AuditState(), AuditState(phase="finished"))
    await add(store, item(1))

    async def failing(_):
        raise StorageError("MongoDB does not answer.")

    monkeypatch.setattr(store, "_delete_documents", failing)
    with pytest.raises(StorageError):
        await store.delete_audit("a")
    assert (await store.get_state("a")).phase == "planning"
