"""What callers may see of an audit: none of the operator's settings, and no withheld text."""

import orjson

from aia_services.gateway.messages import Evidence
from aia_shared.audits import Audit, ItemText
from aia_shared.endpoints import HttpSpec, LocalSpec, ModelSpec, Spec
from aia_shared.framework import Framework
from aia_shared.judges.verdicts import fails_any
from aia_shared.model import digest
from aia_shared.reports.results import Result
from aia_shared.store import Case
from aia_shared.store.case import INPUT


def public_audit(audit: Audit) -> Audit:
    judges = tuple(_public_spec(judge) for judge in audit.judges)
    return audit.model_copy(update={"target": _public_spec(audit.target), "judges": judges})


def _public_spec(spec: Spec) -> Spec:
    """Digests stand in for what is hidden, so that a comparison still sees that it changed."""
    if isinstance(spec, LocalSpec):
        return spec.model_copy(update={"model_dir": None, "framework": None})
    if not isinstance(spec, ModelSpec | HttpSpec):
        return spec
    shown: dict[str, object] = {"headers": {}}
    hidden: list[object] = [spec.url, spec.headers]
    if isinstance(spec, HttpSpec):
        hidden.append(spec.body)
        shown |= {"name": spec.label, "body": ["{{system_prompt}}", "{{prompt}}"]}
    else:
        shown["api_key_env"] = None
    if spec.url:
        shown["url"] = f"https://gateway.invalid/{digest(*hidden)}"
    return spec.model_copy(update=shown)


def public_evidence(case: Case, result: Result, framework: Framework) -> Evidence:
    """Enough to derive the same result elsewhere, and no text that the result does not show."""
    if result.withheld:
        texts = {INPUT: ItemText(prompt="").model_dump_json(), **_flags(case, framework)}
    else:
        raw = {judge.raw for judge in result.judges}
        texts = {
            key: text
            for key, stored in case.texts.items()
            if (text := stored.decode()) in raw
            or key == INPUT
            or key.startswith(f"outcome/{case.attempt}/")
        }
    records = {key: record.decode(errors="replace") for key, record in case.records.items()}
    return Evidence(
        item=case.item, attempt=case.attempt, state=case.state, records=records, texts=texts
    )


def _flags(case: Case, framework: Framework) -> dict[str, str]:
    """The gate's answers cut down to the withheld sub-risks that they failed."""
    flags = {}
    for key, stored in case.texts.items():
        if key.startswith("call/gate/"):
            answer, marked = stored.decode(), sorted(framework.withheld_risks)
            if failed := {id: "fail" for id in marked if fails_any(answer, frozenset([id]))}:
                flags[key] = orjson.dumps({"risks": failed}).decode()
    return flags
