"""Keeps an audit's paid calls within its budget."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext

from aia_shared.audits import Audit, Stage
from aia_shared.calls import Outage
from aia_shared.costs import stage_ceilings
from aia_shared.store import Store
from aia_shared.work import Work


class BudgetSpent(Outage):
    pass


class Budget:
    """Sets money aside before each step. Other replicas' spending is seen within a second."""

    def __init__(self, audit: Audit, store: Store) -> None:
        self._audit = audit
        self._store = store
        # What a step may cost: an estimate, raised whenever a step turns out dearer.
        self._ceilings = stage_ceilings(audit) if audit.budget is not None else {}
        self._spent = 0.0
        self._settled = 0.0
        self._read_at = float("-inf")
        self._reserved: list[float] = []
        self._changed = asyncio.Condition()

    def step(self, stage: Stage, work: Work) -> AbstractAsyncContextManager[None]:
        budget = self._audit.budget
        if budget is None or not self._ceilings.get(stage):
            return nullcontext()
        return self._paid_step(stage, work, budget)

    @asynccontextmanager
    async def _paid_step(self, stage: Stage, work: Work, budget: float) -> AsyncIterator[None]:
        async with self._changed:
            while True:
                exact = not self._reserved
                if await self._so_far() + sum(self._reserved) + self._ceilings[stage] <= budget:
                    break
                if exact:
                    raise BudgetSpent(
                        f"The budget of {budget:g} does not cover another call "
                        f"({self._spent:.4g} is spent). Raise the budget to go on."
                    )
                if self._reserved:
                    await self._changed.wait()
            self._reserved.append(reserved := self._ceilings[stage])
        try:
            yield
        finally:
            self._reserved.remove(reserved)
            self._spent += work.cost
            self._settled += work.cost
            self._ceilings[stage] = max(self._ceilings[stage], work.cost)
            async with self._changed:
                self._changed.notify_all()

    async def _so_far(self) -> float:
        # With no step under way, the store has the exact sum.
        if not self._reserved or time.monotonic() > self._read_at + 1:
            before = self._settled
            stored = await self._store.spent(self._audit.id)
            # The sum may lack the steps that ended while it was read.
            self._spent = stored + (self._settled - before)
            self._read_at = time.monotonic()
        return self._spent
