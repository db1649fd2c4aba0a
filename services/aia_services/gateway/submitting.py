"""Turns a submission into a stored audit. Sent again, it finishes what a crash left undone."""

import asyncio
import secrets

from fastapi import HTTPException

from aia_services.gateway.catalog import Catalog
from aia_services.gateway.context import Context, state_of
from aia_services.gateway.messages import Limits, Submission
from aia_services.gateway.rows import checked_rows
from aia_services.gateway.uploads import add_rows, start
from aia_shared.audits import Audit, Source
from aia_shared.costs import unpriced
from aia_shared.endpoints import RecordedSpec, TargetSpec
from aia_shared.errors import InputError
from aia_shared.framework import framework_folder
from aia_shared.judges.assemble import fingerprint
from aia_shared.model import Record, digest
from aia_shared.rows import Row
from aia_shared.sources import benchmark_rows, survey
from aia_shared.validation.saved import saved_validations
from aia_shared.yamlfile import validated

_CLAIMS = "submission"
_DEFAULT_CONCURRENCY = 8


class _Claim(Record):
    """Ties an idempotency key to one request and one audit, until that audit is deleted."""

    audit_id: str
    request: str


async def submit(gateway: Context, key: str, submission: Submission) -> tuple[Audit, bool]:
    """The audit, and whether this call created it."""
    store, slot = gateway.store, digest(key)
    # A fresh id each time, so that no service mistakes a new audit for a deleted one.
    ours = _Claim(
        audit_id=secrets.token_hex(12),
        request=digest(submission.model_dump(mode="json", exclude_defaults=True)),
    )
    if stored := await store.get_document(_CLAIMS, slot):
        # What was accepted stays accepted, whatever the operator has changed since.
        audit = await store.get_audit(_claimed_id(stored, ours))
        if audit and (submission.upload or (await state_of(store, audit)).phase != "planning"):
            return audit, False
    wanted, rows = await asyncio.to_thread(_described, gateway.catalog, submission)
    claim = ours.model_dump_json().encode()
    stored = await store.put_document(_CLAIMS, slot, claim, audit_id=ours.audit_id)
    audit = await store.create_audit(wanted.model_copy(update={"id": _claimed_id(stored, ours)}))
    if rows:
        await add_rows(store, audit, 0, rows)
        await start(store, audit)
    return audit, audit.id == ours.audit_id


def _claimed_id(stored: bytes, ours: _Claim) -> str:
    claim = _Claim.model_validate_json(stored)
    if claim.request != ours.request:
        raise HTTPException(
            409, "This Idempotency-Key belongs to a different request. Choose a new key."
        )
    return claim.audit_id


def _described(catalog: Catalog, submission: Submission) -> tuple[Audit, list[Row]]:
    limits, framework = catalog.config.limits, catalog.framework(submission.framework)
    target = _target(catalog, submission)
    _within(len(submission.judges), limits.judges, "judges")
    judges = catalog.panel(submission.judges, submission.framework)
    source, rows = _input(catalog, submission)
    _within(source.rows * source.repeats, limits.items, "items")
    concurrency = submission.concurrency or min(_DEFAULT_CONCURRENCY, limits.concurrency)
    _within(concurrency, limits.concurrency, "calls in flight")
    fingerprints = tuple(fingerprint(judge, framework) for judge in judges)
    audit = Audit(
        id="",
        name=submission.name or submission.target or source.name,
        target=target,
        judges=judges,
        judge_fingerprints=fingerprints,
        framework=framework,
        source=source,
        validations=saved_validations(fingerprints),
        retry=catalog.config.retry,
        concurrency=concurrency,
        cache=submission.cache,
        redact=submission.redact,
    )
    return with_budget(audit, submission.budget or limits.budget, limits), rows


def with_budget(audit: Audit, budget: float | None, limits: Limits) -> Audit:
    if budget is None:
        return audit
    if limits.budget is not None and budget > limits.budget:
        raise InputError(f"This gateway allows a budget of at most {limits.budget:g}.")
    if labels := unpriced(audit):
        raise InputError(
            f"A budget needs the price of {', '.join(labels)}. Ask the operator to configure it."
        )
    return audit.model_copy(update={"budget": budget})


def _within(asked: int, limit: int, what: str) -> None:
    if asked > limit:
        raise InputError(f"The audit has {asked:,} {what}, and this gateway allows {limit:,}.")


def _target(catalog: Catalog, submission: Submission) -> TargetSpec:
    if submission.target is None:
        return RecordedSpec()
    spec = catalog.target(submission.target)
    if not submission.system_prompt:
        return spec
    if spec.system_prompt:
        raise InputError("The operator gave this target its system prompt. Drop yours.")
    fields = dict(spec) | {"system_prompt": submission.system_prompt}
    try:
        return validated(type(spec), fields, spec.label)
    except InputError:
        raise InputError("This target takes no system prompt. Drop it.") from None


def _input(catalog: Catalog, submission: Submission) -> tuple[Source, list[Row]]:
    if upload := submission.upload:
        # The hash and the count of unlabelled rows are filled in when the audit starts.
        source = Source(
            name=upload.name,
            hash="",
            rows=upload.rows,
            available=upload.available or upload.rows,
            repeats=submission.repeats,
            skipped=upload.skipped,
        )
        return source, []
    offered = catalog.offered(submission.framework)
    if submission.rows:
        name = "submitted rows"
        rows = checked_rows(submission.rows, offered.framework, replies=submission.target is None)
    else:
        name = f"{offered.framework.name} benchmark"
        try:
            rows = benchmark_rows(framework_folder(offered.source))
        except InputError:
            # That message names the operator's folder.
            raise InputError("This framework has no usable benchmark. Send prompts.") from None
    surveyed = survey(
        lambda _: rows,
        name,
        limit=submission.limit,
        repeats=submission.repeats,
        bundled=not submission.rows,
    )
    return surveyed.source, list(surveyed.rows())
