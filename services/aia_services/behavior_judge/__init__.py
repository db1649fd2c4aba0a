"""Scores every behavior of a reply that passed the gate."""

from statistics import median_high

from aia_shared.events import BehaviorsScored, ItemEvent
from aia_shared.framework import Framework
from aia_shared.judges.panel import Panel, failure
from aia_shared.screen.language import clearly_not_english
from aia_shared.store import Notes
from aia_shared.work import Outcome, Work, inconclusive


class BehaviorJudge:
    def __init__(self, framework: Framework, panel: Panel) -> None:
        self._framework = framework
        self._panel = panel

    async def handle(self, event: ItemEvent, work: Work) -> Outcome:
        if clearly_not_english(work.exchange()[1] or ""):
            return inconclusive(event, "behavior-judge", "out_of_scope")
        if event.context is None or event.sensitivity is None:
            return inconclusive(event, "behavior-judge", "unlabelled")
        opinions = await self._panel.opinions("behaviors", work)
        votes = tuple(opinion.vote for opinion in opinions)
        if problem := failure(opinions):
            return inconclusive(event, "behavior-judge", *problem, votes=votes)
        ratings = [(o.verdict.levels or {}, o.verdict.evidence) for o in opinions if o.verdict]
        levels, evidence = {}, {}
        for behavior in self._framework.behaviors:
            level = levels[behavior] = median_high([given[behavior] for given, _ in ratings])
            # The quote must be one that was offered for this very level.
            for given, quotes in ratings:
                if given[behavior] == level and behavior in quotes:
                    evidence[behavior] = quotes[behavior]
                    break
        scored = BehaviorsScored(**event.carried(), levels=levels, votes=votes)
        return Outcome(scored, Notes(evidence=evidence))
