"""The monitors in a store. Every process reads them from there, so that replicas agree.

A name has one audit for each judge and framework that it has had: a generation. Figures of two
generations are never mixed, since a change of judge would pass for a change of chatbot.
"""

import os
from dataclasses import dataclass
from typing import Literal

from pydantic import ValidationError

from aia_services.monitoring.config import MonitorConfig
from aia_shared.audits import Audit, AuditState
from aia_shared.endpoints import JudgeSpec, LocalSpec, RecordedSpec, RetryPolicy
from aia_shared.errors import InputError
from aia_shared.framework import Framework
from aia_shared.judges.assemble import fingerprint
from aia_shared.model import Record, digest
from aia_shared.readers import resolve_label
from aia_shared.redaction import KeyedHash
from aia_shared.store import Store
from aia_shared.validation.saved import saved_validations

KEY_VARIABLE = "AIA_MONITOR_KEY"
_SHORTEST_KEY = 32
MONITORS, GENERATIONS, KEY_CHECKS = "monitor", "monitor_generation", "monitor_key_check"


class Declared(Record):
    # Covers all documents of this monitor.
    format: Literal[1] = 1
    name: str
    generation: str
    config: MonitorConfig
    # The screen that does triage.
    screen: LocalSpec | None = None


@dataclass(frozen=True)
class Monitor:
    name: str
    config: MonitorConfig
    audit: Audit
    screen: LocalSpec | None = None


async def keyed_hash(store: Store, name: str) -> KeyedHash:
    """Refuses a changed key: with it, erasure would find nothing and seem to have worked."""
    key = os.environ.get(KEY_VARIABLE, "").strip()
    if len(key) < _SHORTEST_KEY:
        raise InputError(
            f"A monitor hashes user ids with a secret key. Set {KEY_VARIABLE} to at least "
            f"{_SHORTEST_KEY} random characters, such as `openssl rand -hex 32` gives, and keep it."
        )
    hashed = KeyedHash(key.encode(errors="surrogateescape"), name)
    check = hashed("check").encode()
    if await store.put_document(KEY_CHECKS, name, check) != check:
        raise InputError(
            f"{KEY_VARIABLE} is not the key that the monitor {name} began with. "
            "Restore that key, or use another name for the monitor."
        )
    return hashed


async def declare(
    store: Store,
    name: str,
    config: MonitorConfig,
    framework: Framework,
    judges: tuple[JudgeSpec, ...],
    *,
    screen: LocalSpec | None = None,
    retry: RetryPolicy | None = None,
) -> Monitor:
    """Start a monitor, or bring it up to date. The last declaration counts."""
    try:
        config = _with_label_ids(config, framework)
    except InputError as error:
        raise InputError(f"The monitor {name}: {error}") from None
    if config.sampling.triage and (screen is None or any(j.kind == "local" for j in judges)):
        raise InputError(
            f"The monitor {name}: triage has the local screen choose what a paid judge reads. "
            "Give it LLM judges only, or turn triage off."
        )
    await keyed_hash(store, name)
    prints = tuple(fingerprint(judge, framework) for judge in judges)
    marks = sorted((id, risk.serious, risk.withhold) for id, risk in framework.risks.items())
    wanted = Audit(
        id=digest("monitor", name, prints, framework.thresholds_hash, framework.conditions, marks),
        name=name,
        target=RecordedSpec(),
        judges=judges,
        judge_fingerprints=prints,
        framework=framework,
        source=None,
        validations=saved_validations(prints),
        retry=retry or RetryPolicy(),
        concurrency=config.concurrency,
        redact=True,
    )
    await store.put_document(GENERATIONS, f"{name}/{wanted.id}", wanted.id.encode())
    held = await store.create_audit(wanted)
    audit = wanted.model_copy(update={"created_at": held.created_at})
    if changed := audit.model_dump_json() != held.model_dump_json():
        await store.replace_audit(audit)
    # Services read an audit's settings again at once when its revision changes.
    while (state := await store.get_state(audit.id)) and (changed or state.phase != "running"):
        running = AuditState(phase="running", revision=state.revision + changed)
        changed = not await store.swap_state(audit.id, state, running) and changed
    declared = Declared(name=name, generation=audit.id, config=config, screen=screen)
    await store.put_document(MONITORS, name, declared.model_dump_json().encode(), replace=True)
    return Monitor(name, config, audit, screen)


def _with_label_ids(config: MonitorConfig, framework: Framework) -> MonitorConfig:
    def ids(context: str | None, sensitivity: str | None) -> dict[str, object]:
        return {
            "context": context and resolve_label(context, "context", framework),
            "sensitivity": sensitivity and resolve_label(sensitivity, "sensitivity", framework),
        }

    rules = tuple(r.model_copy(update=ids(r.context, r.sensitivity)) for r in config.sampling.rules)
    sampling = config.sampling.model_copy(update={"rules": rules})
    labels = ids(config.context, config.sensitivity)
    return config.model_copy(update=labels | {"sampling": sampling})


async def monitor_names(store: Store) -> list[str]:
    return [name async for name, _ in store.documents(MONITORS)]


async def find_monitor(store: Store, name: str, known: Monitor | None = None) -> Monitor | None:
    """Gives back `known` itself while that is up to date."""
    body = await store.get_document(MONITORS, name)
    if body is None:
        return None
    try:
        declared = Declared.model_validate_json(body)
    except ValidationError:
        raise InputError(
            f"The monitor {name} was stored by a newer version. Upgrade aia-safety-builder."
        ) from None
    stored = (declared.generation, declared.config, declared.screen)
    if known and (known.audit.id, known.config, known.screen) == stored:
        return known
    audit = await store.get_audit(declared.generation)
    return Monitor(name, declared.config, audit, declared.screen) if audit else None


async def sweep_if_deleted(store: Store, generation: str) -> None:
    """Call after storing text: a deletion may have passed by, and nothing would expire it."""
    if await store.get_state(generation) is None:
        await store.delete_audit(generation)


async def generations(store: Store, name: str) -> list[str]:
    """The ids of all audits that this name has had."""
    return [body.decode() async for _, body in store.documents(GENERATIONS, f"{name}/")]
