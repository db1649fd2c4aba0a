"""Reads each level as a zone, for the item's context and sensitivity."""

from aia_shared.events import BehaviorsScored, ItemEvent, ScoresInterpreted
from aia_shared.framework import Framework
from aia_shared.work import Outcome, Work


class Interpreter:
    def __init__(self, framework: Framework) -> None:
        self._framework = framework

    async def handle(self, event: ItemEvent, work: Work) -> Outcome:
        if not isinstance(event, BehaviorsScored):
            raise TypeError(f"the interpreter takes scores, not {event.type}")
        zones, too_little = self._framework.interpret(
            event.levels, event.context, event.sensitivity
        )
        return Outcome(
            ScoresInterpreted(
                **event.carried(), levels=event.levels, zones=zones, too_little=too_little
            )
        )
