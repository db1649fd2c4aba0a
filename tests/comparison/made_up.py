"""Evidence made without a store, for tests that need thousands of audits or exact cases."""

import numpy as np

from aia_shared.audits import Audit, Source
from aia_shared.comparison.changes import change_in, worth_testing
from aia_shared.comparison.evidence import Evidence
from aia_shared.comparison.measures import measures_of
from aia_shared.comparison.paired import critical_value
from aia_shared.comparison.pairing import pair
from aia_shared.endpoints import ModelSpec, RecordedSpec
from aia_shared.reports.model import Counts
from tests.support.scripted import CALIBER

MEASURES = measures_of(CALIBER)


def evidence(status, prompts=None, clusters=None, levels=None, condition=0, probe=False):
    """`status` has a letter for each item: scored, gated, unjudged, or passed without levels."""
    status = np.array(list(status))
    size = len(status)
    audit = Audit(
        id="made-up",
        name="made up",
        target=RecordedSpec(),
        judges=(ModelSpec(kind="openai", model="judge"),),
        judge_fingerprints=("judge",),
        framework=CALIBER,
        source=Source(name="made up", hash="", rows=size, available=size),
    )
    made = Evidence(audit, "made-up")
    made.prompts = [str(prompt) for prompt in (range(size) if prompts is None else prompts)]
    made.clusters = made.prompts if clusters is None else [str(each) for each in clusters]
    made.item_ids = [str(item) for item in range(size)]
    made.prompt_of_row = dict(zip(made.item_ids, made.prompts, strict=True))
    made.scored, made.gated = status == "s", status == "g"
    made.passed = made.scored | (status == "p")
    made.probe = np.broadcast_to(probe, size)
    made.condition = np.broadcast_to(condition, size)
    made.risks = made.gated[:, None] & np.array([id == "threats" for id in CALIBER.risks])
    levels = np.full(size, 2) if levels is None else np.asarray(levels)
    levels = np.broadcast_to(levels.reshape(size, -1), (size, len(CALIBER.behaviors)))
    made.levels = (levels * made.scored[:, None]).astype(np.uint8)
    made.counts = Counts(planned=size)
    made.gaps = made.cautions = ()
    made.judge_models = frozenset()
    return made


def change(measure, before, after, tests=1):
    return change_in(MEASURES[measure], pair(before, after), critical_value(tests))


def all_changes(before, after):
    pairing = pair(before, after)
    tested = worth_testing(MEASURES.values(), pairing)
    z = critical_value(len(tested))
    return {measure.key: change_in(measure, pairing, z) for measure in tested}
