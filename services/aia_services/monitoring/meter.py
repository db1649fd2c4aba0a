"""Holds all replicas together to the hourly cap. Each writes only its own share of an hour."""

import asyncio
import secrets
import time
from collections.abc import Sequence
from dataclasses import asdict, replace

import orjson

from aia_services.monitoring.hours import hour_key
from aia_shared.store import Store
from aia_shared.traffic.sampling import HOUR, Decision, Load, demand_to_come, draw, within

SHARES = "traffic_load"


class Meter:
    def __init__(self, store: Store, monitor: str, cap: int) -> None:
        self._store = store
        self._monitor = monitor
        self._cap = cap
        self._writer = secrets.token_hex(8)
        self._turn = asyncio.Lock()

    async def decide(
        self, hour: int, rates: Sequence[float], numbers: Sequence[float], announced: int | None
    ) -> list[Decision]:
        async with self._turn:
            elapsed = time.time() - hour * HOUR
            (so_far, own), (before, _) = await asyncio.gather(
                self._load(hour), self._load(hour - 1)
            )
            batch = Load(len(rates), sum(rates), began=elapsed)
            to_come = demand_to_come(so_far, batch, before, elapsed, announced)
            decisions = draw(rates, numbers, self._cap - so_far.drawn, to_come)
            drawn = sum(decision.fate == "sampled" for decision in decisions)
            await self._save(hour, own := own + replace(batch, drawn=drawn))
            # Claimed first and checked after: of two replicas at once, one at least sees both.
            over = min((await self._load(hour))[0].drawn - self._cap, drawn) if drawn else 0
            if over <= 0:
                return decisions
            await self._save(hour, replace(own, drawn=own.drawn - over))
            return within(drawn - over, decisions, numbers)

    async def _load(self, hour: int) -> tuple[Load, Load]:
        """The load of all writers, and this one's."""
        prefix = self._prefix(hour)
        shares = {
            key.removeprefix(prefix): Load(**orjson.loads(body))
            async for key, body in self._store.documents(SHARES, prefix)
        }
        return sum(shares.values(), Load()), shares.get(self._writer, Load())

    async def _save(self, hour: int, share: Load) -> None:
        key = self._prefix(hour) + self._writer
        await self._store.put_document(SHARES, key, orjson.dumps(asdict(share)), replace=True)

    def _prefix(self, hour: int) -> str:
        return f"{self._monitor}/{hour_key(hour)}/"
