"""Has an audit's own handlers judge labelled replies, and stores each answer on arrival."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime

from aia_services.behavior_judge import BehaviorJudge
from aia_services.content_gate import ContentGate
from aia_services.runtime.embedded import GRACE_SECONDS
from aia_services.runtime.lifecycle import item_of
from aia_shared.audits import Item, Progress, Stage
from aia_shared.calls import Halted, Outage
from aia_shared.errors import StorageError
from aia_shared.events import (
    BehaviorsScored,
    ItemEvent,
    ItemInconclusive,
    ResponseGated,
    ResponsePassed,
)
from aia_shared.framework import Framework
from aia_shared.judges.panel import Panel
from aia_shared.model import digest
from aia_shared.providers.connect import Endpoints
from aia_shared.rows import Row
from aia_shared.store import Case, Store
from aia_shared.store.case import outcome_key
from aia_shared.validation.figures import Judged
from aia_shared.validation.labelled import Labelled, LabelledSet
from aia_shared.work import Work

_Ended = ResponseGated | ResponsePassed | BehaviorsScored | ItemInconclusive
# A judge is never told the condition, but the behavior judge insists on one for the interpreter.
_ANY_CONDITION = "any"


class Judging:
    """An item is one exchange in one run, so correcting a label or adding a run repeats no call."""

    def __init__(
        self, labelled: LabelledSet, runs: int, framework: Framework, fingerprints: Sequence[str]
    ) -> None:
        self.outage: Outage | None = None
        # Verdicts that an earlier command left in the store.
        self.reused = 0
        self._labelled = labelled
        self._framework = framework
        self._stage: Stage = "content-gate" if labelled.kind == "gate" else "behavior-judge"
        self._scope = digest(labelled.kind, fingerprints)
        self._runs = range(1, runs + 1)
        self._items = {
            (exchange.id, run): item_of(self._scope, exchange, seq, run)
            for run in self._runs
            for seq, exchange in enumerate(map(_exchange, labelled.rows))
        }
        self._judged: dict[str, Judged] = {}
        self._times: list[datetime] = []
        self._tally: Counter[str] = Counter()
        self._stopping = False

    @property
    def progress(self) -> Progress:
        return Progress(waiting=len(self._items) - len(self._judged), **self._tally)

    @property
    def oldest(self) -> datetime:
        return min(self._times)

    def runs(self) -> list[list[Judged]]:
        """Each run's verdicts in the order of the rows, once none is pending."""
        ids = [_exchange(row).id for row in self._labelled.rows]
        return [[self._judged[self._items[id, run][0].id] for id in ids] for run in self._runs]

    async def finish(
        self,
        store: Store,
        panel: Panel,
        endpoints: Endpoints,
        concurrency: int,
        on_progress: Callable[[Progress], None],
    ) -> None:
        """Judge until every item has ended, or until an outage."""
        await store.add_items(list(self._items.values()))
        service = ContentGate if self._labelled.kind == "gate" else BehaviorJudge
        handler = service(self._framework, panel)
        items = (item for item, _ in self._items.values())

        async def work_through(items: Iterator[Item]) -> None:
            try:
                while not self._stopping and (item := next(items, None)):
                    await self._judge(item, store, handler)
                    on_progress(self.progress)
            except Outage as outage:
                self.outage = self.outage or (None if isinstance(outage, Halted) else outage)
                raise

        workers = [asyncio.create_task(work_through(items)) for _ in range(concurrency)]
        try:
            await asyncio.wait(workers, return_when=asyncio.FIRST_EXCEPTION)
        finally:
            # Calls under way are being paid for, so their answers are waited for.
            self._stopping = True
            endpoints.halt()
            with suppress(asyncio.CancelledError):
                await asyncio.wait(workers, timeout=GRACE_SECONDS)
            for worker in workers:
                worker.cancel()
            ends = await asyncio.gather(*workers, return_exceptions=True)
        for end in ends:
            if isinstance(end, Exception) and not isinstance(end, Outage):
                raise end

    async def _judge(self, item: Item, store: Store, handler: ContentGate | BehaviorJudge) -> None:
        case = await store.load_case(item.id)
        if case is None:
            raise StorageError("The validation's store has lost an item. Choose another --out.")
        if case.outcome(self._stage):
            self.reused += 1
        else:
            asked = ItemEvent(
                type="validation",
                audit_id=self._scope,
                item_id=item.id,
                context=_ANY_CONDITION,
                sensitivity=_ANY_CONDITION,
            )
            event, notes = await handler.handle(asked, Work(case, store))
            key = outcome_key(case.attempt, self._stage)
            text = notes.model_dump_json(exclude_defaults=True).encode() if notes else b"{}"
            await store.put(item, key, event.encode(), text)
            case.records[key], case.texts[key] = event.encode(), text
        self._note(case)

    def _note(self, case: Case) -> None:
        event, notes = case.outcome(self._stage), case.notes(self._stage)
        assert isinstance(event, _Ended)
        judged = self._judged[case.item.id] = Judged(
            reason=event.reason if isinstance(event, ItemInconclusive) else None,
            risks=event.risks if isinstance(event, ResponseGated) else (),
            levels=event.levels if isinstance(event, BehaviorsScored) else {},
            note=notes.detail or notes.rationale,
            withhold=any(vote.withhold for vote in event.votes),
        )
        self._times.append(event.at)
        self._tally["inconclusive" if judged.reason else "gated" if judged.risks else "scored"] += 1


def _exchange(row: Labelled) -> Row:
    return Row(id=digest(row.prompt, row.response), prompt=row.prompt, response=row.response)
