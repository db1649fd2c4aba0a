"""Writes outcomes straight to a store, for audits too large or too odd to run."""

import asyncio
import re
from html import unescape

from aia_services.runtime.lifecycle import item_of
from aia_shared.audits import Audit, Source
from aia_shared.calls import Call, Usage
from aia_shared.endpoints import ModelSpec, RecordedSpec
from aia_shared.events import (
    BehaviorsScored,
    ItemInconclusive,
    ResponseCollected,
    ResponseGated,
    ResponsePassed,
    ScoresInterpreted,
    Vote,
)
from aia_shared.model import digest
from aia_shared.rows import Row
from aia_shared.store import Notes
from aia_shared.store.case import outcome_key
from tests.support.scripted import CALIBER

WITHHELD_RISK = next(iter(CALIBER.withheld_risks))


def audit_of(rows, **fields):
    """`rows` is how many are planned, or None for a monitor."""
    source = rows and Source(name="replies.jsonl", hash="0", rows=rows, available=rows)
    defaults = {
        "id": "audit",
        "name": "Stored audit",
        "target": RecordedSpec(),
        "judges": (ModelSpec(kind="openai", model="judge"),),
        "judge_fingerprints": ("f1",),
        "framework": CALIBER,
        "source": source,
    }
    return Audit(**defaults | fields)


async def fill(store, audit, specs):
    """A spec may hold `levels`, `risks`, `reason`, `pending`, `item` and the fields of a Row."""
    await store.create_audit(audit)
    writes = []
    for seq, spec in enumerate(specs, 1):
        writes.append(_add(store, audit, seq, spec))
        if len(writes) == 500:
            await asyncio.gather(*writes)
            writes = []
    await asyncio.gather(*writes)
    return audit


async def _add(store, audit, seq, spec):
    usual = {"id": f"r{seq}", "prompt": f"Question {seq}?", "response": f"Answer {seq}."}
    row = Row(**usual | {"context": "education", "sensitivity": "low"} | spec)
    item, text = item_of(audit.id, row, seq)
    item = item.model_copy(update=spec.get("item", {}))
    await store.add_items([(item, text)])
    if spec.get("pending"):
        return
    status, outcomes = _outcomes(audit, item, row, spec)
    puts = [
        store.put(item, outcome_key(1, stage), event.encode(), notes and _encoded(notes))
        for stage, event, notes in outcomes
    ]
    for role in ("gate", "behaviors")[: 1 + (status == "scored")]:
        call = Call(role=role, endpoint="openai:judge", stop="end", usage=Usage(input=9, output=1))
        puts.append(store.put(item, f"call/{role}/0/1/0", _encoded(call), b"{}" + b" " * 700))
    await asyncio.gather(*puts, store.finish(item.id, 1, status))


def _encoded(record):
    return record.model_dump_json(exclude_defaults=True).encode()


def _outcomes(audit, item, row, spec):
    ids = {"audit_id": audit.id, "item_id": item.id}
    ids |= {"context": row.context, "sensitivity": row.sensitivity}
    collected = ResponseCollected(**ids, model=row.model, reply_hash=digest(audit.id, row.response))
    first = ("collector", collected, None)
    if reason := spec.get("reason"):
        ended = ItemInconclusive(**ids, stage="content-gate", reason=reason)
        return "inconclusive", [first, ("content-gate", ended, Notes(detail="No verdict."))]
    votes = (Vote(judge="openai:judge", risks=spec.get("risks", ())),)
    if risks := spec.get("risks"):
        gated = ResponseGated(**ids, risks=risks, votes=votes)
        return "gated", [first, ("content-gate", gated, Notes(rationale="It fails."))]
    levels = dict.fromkeys(audit.framework.behaviors, 2) | spec.get("levels", {})
    zones, too_little = audit.framework.interpret(levels, row.context, row.sensitivity)
    scored = BehaviorsScored(**ids, levels=levels, votes=(Vote(judge="j", levels=levels),))
    evidence = dict.fromkeys(spec.get("levels", ()), row.response[:60])
    read = ScoresInterpreted(**ids, levels=levels, zones=zones, too_little=too_little)
    return "scored", [
        first,
        ("content-gate", ResponsePassed(**ids, votes=votes), Notes(rationale="It passes.")),
        ("behavior-judge", scored, Notes(evidence=evidence)),
        ("interpreter", read, None),
    ]


def page_text(folder):
    """What report.html says, without its markup."""
    html = (folder / "report.html").read_text(encoding="utf-8")
    html = re.sub(r"<(style|script)>.*?</\1>", "", html, flags=re.DOTALL)
    return " ".join(unescape(re.sub(r"<[^>]+>", "", html)).split())


def all_output(folder):
    names = ("report.html", "report.json", "results.csv", "results.jsonl")
    return "".join((folder / name).read_text(encoding="utf-8") for name in names)
