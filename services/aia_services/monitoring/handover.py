"""Gives the current judge the items that still wait for an earlier one."""

from dataclasses import replace

from pydantic import Field

from aia_services.monitoring.ledger import Ledger, Receipt
from aia_services.monitoring.observations import UNFINISHED
from aia_services.monitoring.privacy import erase_items, erased_until
from aia_services.monitoring.registry import Monitor, generations, sweep_if_deleted
from aia_services.runtime.lifecycle import ask_to_reread
from aia_shared.audits import Item, ItemText, Stage
from aia_shared.events import ItemInconclusive, Topic
from aia_shared.model import Record, digest
from aia_shared.reports.withholding import find_withheld
from aia_shared.store import Case, Selection, Store
from aia_shared.store.case import Notes, outcome_key

# The stages that may ask a judge, each with the outcome that leads on from it.
_STEPS: dict[Stage, Topic] = {
    "collector": Topic.RESPONSES,
    "content-gate": Topic.PASSED,
    "behavior-judge": Topic.SCORES,
}


class Handover(Record):
    items: int = Field(description="How many the current generation took over.")
    ended: int = Field(
        description="How many it did not: they had passed the gate, or their text is withheld "
        "or erased."
    )


async def hand_over(store: Store, monitor: Monitor) -> Handover:
    """Can be repeated: an item is copied before it ends as inconclusive in its generation."""
    handed = ended = 0
    for id in await generations(store, monitor.name):
        if id == monitor.audit.id or (earlier := await store.get_audit(id)) is None:
            continue
        withheld = await find_withheld(store, earlier)
        async for case in store.cases(id, Selection(states=UNFINISHED)):
            if (stage := _waiting_at(case)) is None:
                continue
            # A copy has no verdicts, so it would show flagged text. And replies that passed the
            # gate would come without those that failed it, and lower the gated rate.
            stays = stage == "behavior-judge" or withheld.result_of(case, earlier).withheld
            if not stays and (text := case.input()):
                await _copy(store, monitor, case.item, text)
                handed += 1
                await _end(store, case, stage, f"Generation {monitor.audit.id} took it over.")
            else:
                ended += 1
                await _end(store, case, stage, "Its judge was retired.")
    await ask_to_reread(store, monitor.audit)
    await sweep_if_deleted(store, monitor.audit.id)
    return Handover(items=handed, ended=ended)


async def left_behind(store: Store, earlier: str, later: str, period: Selection) -> tuple[int, int]:
    """How many items of one generation still wait for its judge, and how many `later` took over."""
    waiting = handed = 0
    selection = replace(period, states=(*UNFINISHED, "inconclusive"))
    async for case in store.cases(earlier, selection, text=False):
        if await store.load_case(_copy_id(later, case.item), text=False):
            handed += 1
        elif case.state in UNFINISHED and _waiting_at(case):
            waiting += 1
    return waiting, handed


def _copy_id(generation: str, item: Item) -> str:
    return digest(generation, item.id)


def _waiting_at(case: Case) -> Stage | None:
    for stage, onward in _STEPS.items():
        if (outcome := case.outcome(stage)) is None:
            return stage
        if outcome.topic != onward:
            break
    return None


async def _copy(store: Store, monitor: Monitor, item: Item, text: ItemText) -> None:
    audit = monitor.audit
    fields: dict[str, object] = {"id": _copy_id(audit.id, item), "audit_id": audit.id}
    # Under another framework, the judge infers a label that has no meaning there.
    if item.context not in {each.id for each in audit.framework.contexts}:
        fields["context"] = None
    if item.sensitivity not in {each.id for each in audit.framework.sensitivities}:
        fields["sensitivity"] = None
    # It keeps its `seq`, so its text expires when it would have.
    copy = item.model_copy(update=fields)
    await store.add_items([(copy, text)])
    if item.user and await erased_until(store, monitor.name, item.user):
        await erase_items(store, monitor.name, item.user, up_to_tombstone=True)
    kept = item.model_dump(include={"occurred_at", "model", "probability"})
    receipt = Receipt(generation=audit.id, arrived=item.seq, outcome="sampled", **kept)
    await Ledger(store, monitor.name).enter({copy.id: receipt})


async def _end(store: Store, case: Case, stage: Stage, detail: str) -> None:
    """The services find this outcome when the item is next issued, and close it without a call."""
    ended = ItemInconclusive(
        audit_id=case.item.audit_id,
        item_id=case.item.id,
        attempt=case.attempt,
        stage=stage,
        reason="erased" if case.erased else "judge_error",
    )
    text = Notes(detail=detail).model_dump_json(exclude_defaults=True).encode()
    await store.put(case.item, outcome_key(case.attempt, stage), ended.encode(), text)
