"""`aia report --thresholds` leaves the store alone, so only report.json tells of it."""

from pathlib import Path

import orjson

from aia_shared.audits import Audit
from aia_shared.errors import InputError
from aia_shared.framework import Thresholds


def as_reported(audit: Audit, folder: Path) -> Audit:
    path = folder / "report.json"
    if not path.exists():
        return audit
    try:
        report = orjson.loads(path.read_bytes())
        provenance = report["provenance"]
        if provenance["audit_id"] != audit.id or not provenance["reinterpreted"]:
            return audit
        thresholds = Thresholds.model_validate(report["framework"]["thresholds"])
    except (OSError, ValueError, LookupError, TypeError):
        raise InputError(
            f"Cannot tell from {path} which thresholds apply. "
            f"Write it again with `aia report {folder}`."
        ) from None
    return audit.model_copy(update={"framework": audit.framework.with_thresholds(thresholds)})
