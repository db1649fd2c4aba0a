"""Text that one audit withholds or has erased is shown from none of them."""

from collections.abc import Sequence

import numpy as np

from aia_shared.comparison.evidence import Evidence
from aia_shared.model import digest
from aia_shared.reports.results import Result


class Hidden:
    def __init__(self, audits: Sequence[Evidence]) -> None:
        self._audit_ids = {evidence.audit.id for evidence in audits}
        self._prompts: set[str] = set()
        self._replies: set[str | None] = set()
        # The marks are no part of the rubric, so comparable frameworks may differ in them.
        marked = {id for evidence in audits for id in evidence.audit.framework.withheld_risks}
        rows = {row for evidence in audits for row in evidence.promptless.values()}
        for evidence in audits:
            columns = [at for at, id in enumerate(evidence.audit.framework.risks) if id in marked]
            items = [*evidence.withheld, *np.flatnonzero(evidence.risks[:, columns].any(axis=1))]
            self._replies.update(filter(None, (evidence.replies[item] for item in items)))
            self._prompts.update(evidence.prompts[item] for item in items)
            self._prompts.update(evidence.erased)
            self._prompts.update(
                evidence.prompt_of_row[row] for row in rows & evidence.prompt_of_row.keys()
            )
            exchanges = zip(evidence.prompts, evidence.replies, strict=True)
            self._prompts.update(prompt for prompt, reply in exchanges if reply in self._replies)

    def covers(self, result: Result) -> bool:
        if result.withheld or result.erased or result.prompt_hash in self._prompts:
            return True
        # Each audit hashes a reply together with its own id.
        return any(digest(id, result.response) in self._replies for id in self._audit_ids)
