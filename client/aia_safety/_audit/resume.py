"""Decides whether a command continues the audit that its folder holds."""

from collections.abc import Iterator
from pathlib import Path

from aia_safety._audit.folder import held_audit
from aia_shared.audits import Audit
from aia_shared.endpoints import Spec
from aia_shared.errors import InputError
from aia_shared.store import Store
from aia_shared.store.case import call_prefix

# These shape how an audit runs or is shown, not what it finds.
_MAY_CHANGE = ("name", "target", "judges", "validations", "retry", "concurrency", "budget", "cache")


async def start_or_resume(store: Store, wanted: Audit, folder: Path) -> Audit:
    held = await held_audit(store)
    if held is None:
        return await store.create_audit(wanted)
    same_judges = wanted.model_copy(
        update={"judges": held.judges, "judge_fingerprints": held.judge_fingerprints}
    )
    changes = list(differences(held, wanted))
    if changes and not any(differences(held, same_judges)) and not await _judged(store, held):
        # A mistyped judge gave no verdict, and the chatbot's replies are paid for.
        held = held.model_copy(update={"judge_fingerprints": wanted.judge_fingerprints})
        changes = []
    if not changes:
        audit = held.model_copy(update={name: getattr(wanted, name) for name in _MAY_CHANGE})
        await store.replace_audit(audit)
        return audit
    if await _has_evidence(store, held):
        raise InputError(
            f"{folder} holds an audit that this one cannot continue:\n"
            + "".join(f"  {change}\n" for change in changes)
            + "Run the earlier command to resume it, or choose another --out. To judge its "
            f"replies again, give --replies {folder / 'results.jsonl'}."
        )
    # A mistyped URL or model got no answer, so there is nothing to keep apart.
    await store.delete_audit(held.id)
    return await store.create_audit(wanted)


async def _has_evidence(store: Store, audit: Audit) -> bool:
    if (await store.progress(audit.id)).done:
        return True
    async for case in store.cases(audit.id, text=False):
        if any(key.startswith("call/") for key in case.records):
            return True
    return False


async def _judged(store: Store, audit: Audit) -> bool:
    async for case in store.cases(audit.id, text=False):
        calls = (key for key in case.records if key.startswith("call/"))
        if not all(key.startswith(call_prefix("target")) for key in calls):
            return True
    return False


def differences(held: Audit, wanted: Audit) -> Iterator[str]:
    yield from _spec_differences("target", held.target, wanted.target)
    old, new = held.framework, wanted.framework
    framework = {
        "name": (old.name, new.name),
        "version": (old.version, new.version),
        "rubric": (old.rubric_hash, new.rubric_hash),
        "thresholds": (old.thresholds_hash, new.thresholds_hash),
        "withheld sub-risks": (sorted(old.withheld_risks), sorted(new.withheld_risks)),
    }
    yield from (
        _change(f"framework {part}", *pair) for part, pair in framework.items() if _differ(pair)
    )
    labels = tuple(", ".join(judge.label for judge in audit.judges) for audit in (held, wanted))
    if _differ(labels):
        yield _change("judge", *labels)
    elif (
        held.judge_fingerprints != wanted.judge_fingerprints and old.rubric_hash == new.rubric_hash
    ):
        pairs = zip(held.judges, wanted.judges, strict=True)
        named = [change for pair in pairs for change in _spec_differences("judge", *pair)]
        yield from named or [f"the judge's prompt: version {held.tool_version} had another"]
    if held.source and wanted.source:
        if held.source.hash != wanted.source.hash:
            inputs = (
                f"{s.rows} rows of {s.name} ({s.hash[:8]})" for s in (held.source, wanted.source)
            )
            yield _change("input (the prompts, their labels or --limit)", *inputs)
        if held.source.repeats != wanted.source.repeats:
            yield _change("repeats", held.source.repeats, wanted.source.repeats)
    if held.redact != wanted.redact:
        yield _change("redact", held.redact, wanted.redact)


def _spec_differences(role: str, held: Spec, wanted: Spec) -> Iterator[str]:
    old, new = held.identity(), wanted.identity()
    if old["kind"] != new["kind"]:
        yield _change(role, held.label, wanted.label)
        return
    for name in dict.fromkeys([*old, *new]):
        if old.get(name) != new.get(name):
            yield _change(f"{role} {name.replace('_', ' ')}", old.get(name), new.get(name))


def _differ(pair: tuple[object, ...]) -> bool:
    return pair[0] != pair[1]


def _change(what: str, old: object, new: object) -> str:
    before, after = ("not set" if value is None else str(value) for value in (old, new))
    if max(len(before), len(after)) > 80 or "\n" in before + after:
        return f"{what}: changed"
    return f"{what}: was {before}, is now {after}"
