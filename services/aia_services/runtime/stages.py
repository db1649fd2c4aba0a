"""Which topics each service reads."""

from aia_shared.audits import Stage
from aia_shared.events import Topic

INBOXES: dict[Stage, tuple[Topic, ...]] = {
    "collector": (Topic.PROMPTS,),
    "content-gate": (Topic.RESPONSES,),
    "behavior-judge": (Topic.PASSED,),
    "interpreter": (Topic.SCORES,),
    "reporter": (Topic.GATED, Topic.INCONCLUSIVE, Topic.INTERPRETATIONS),
}
# The service that stores each topic's events as its outcomes.
WRITERS: dict[Topic, Stage] = {
    Topic.RESPONSES: "collector",
    Topic.PASSED: "content-gate",
    Topic.GATED: "content-gate",
    Topic.SCORES: "behavior-judge",
    Topic.INTERPRETATIONS: "interpreter",
}
CALLING: tuple[Stage, ...] = ("collector", "content-gate", "behavior-judge")
