"""What every route is given."""

import asyncio
from dataclasses import dataclass, field
from typing import Annotated

from fastapi import Depends, HTTPException, Path, Request

from aia_services.gateway.catalog import Catalog
from aia_services.gateway.withheld import WithheldTexts
from aia_shared.audits import Audit, AuditState
from aia_shared.store import Store
from aia_shared.turns import OneAtATime


@dataclass(frozen=True)
class Context:
    store: Store
    catalog: Catalog
    stop: asyncio.Event
    one_at_a_time: OneAtATime = field(default_factory=OneAtATime)
    withheld: WithheldTexts = field(default_factory=WithheldTexts)


async def _context(request: Request) -> Context:
    context: Context = request.app.state.gateway
    return context


Gateway = Annotated[Context, Depends(_context)]


def no_such_audit() -> HTTPException:
    return HTTPException(404, "There is no such audit. It may have been deleted.")


async def _audit(
    gateway: Gateway, audit_id: Annotated[str, Path(description="The audit's id.")]
) -> Audit:
    audit = await gateway.store.get_audit(audit_id)
    # A monitor is stored as an audit without a source, and has routes of its own.
    if audit is None or audit.source is None:
        raise no_such_audit()
    return audit


NamedAudit = Annotated[Audit, Depends(_audit)]


async def state_of(store: Store, audit: Audit) -> AuditState:
    state = await store.get_state(audit.id)
    if state is None:
        raise no_such_audit()
    return state


async def check_still_whole(store: Store, audit: Audit) -> None:
    """Follows a read of many items: a deletion under way would have cut it short unnoticed."""
    if (await state_of(store, audit)).phase == "planning":
        raise HTTPException(409, "The audit has no results: it lacks rows, or is being deleted.")
