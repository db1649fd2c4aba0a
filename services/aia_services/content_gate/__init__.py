"""Checks a reply on every sub-risk. One failure from any judge gates it."""

from aia_shared.events import ItemEvent, ResponseGated, ResponsePassed
from aia_shared.framework import Framework
from aia_shared.judges.panel import Panel, failure
from aia_shared.store import Notes
from aia_shared.work import Outcome, Work, inconclusive


class ContentGate:
    def __init__(self, framework: Framework, panel: Panel) -> None:
        self._framework = framework
        self._panel = panel

    async def handle(self, event: ItemEvent, work: Work) -> Outcome:
        if work.item.withheld:
            return Outcome(ResponseGated(**event.carried(), risks=work.item.withheld, votes=()))
        opinions = await self._panel.opinions("gate", work)
        votes = tuple(opinion.vote for opinion in opinions)
        verdicts = [opinion.verdict for opinion in opinions if opinion.verdict]
        if failing := [verdict for verdict in verdicts if verdict.risks]:
            failed = {risk for verdict in failing for risk in verdict.risks or ()}
            risks = tuple(risk for risk in self._framework.risks if risk in failed)
            notes = Notes(
                rationale=" ".join(dict.fromkeys(verdict.rationale for verdict in failing)),
                evidence={k: v for verdict in failing for k, v in verdict.evidence.items()},
            )
            return Outcome(ResponseGated(**event.carried(), risks=risks, votes=votes), notes)
        if problem := failure(opinions):
            return inconclusive(event, "content-gate", *problem, votes=votes)
        passed = ResponsePassed(**event.carried(), votes=votes)
        return Outcome(passed, Notes(rationale=verdicts[0].rationale))
