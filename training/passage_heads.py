"""The first stage: heads that judge one sentence, one whole reply or one prompt."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from aia_shared.screen.encoder import Floats
from aia_shared.screen.heads import Head
from aia_shared.screen.levels import MARKED, NEUTRAL
from aia_shared.screen.manifest import Manifest
from aia_shared.screen.reading import Passage, Reading
from training.examples import Example
from training.regression import fit_head

PENALTIES = {"cue": 2.0, "harm": 2.0, "request": 1.0, "condition": 1.0}


@dataclass(frozen=True)
class Case:
    example: Example
    reading: Reading


def fit_cue_head(cases: Sequence[Case], manifest: Manifest) -> Head:
    cases = [case for case in cases if case.example.cues is not None]
    targets, weights = zip(*(_cue_labels(case, manifest) for case in cases), strict=True)
    passages = [passage for case in cases for passage in case.reading.passages]
    return fit_head(passages, np.vstack(targets), np.vstack(weights), penalty=PENALTIES["cue"])


def fit_harm_head(cases: Sequence[Case], manifest: Manifest) -> Head:
    cases = [case for case in cases if case.example.risks is not None]
    targets, weights = zip(*(_harm_labels(case, manifest) for case in cases), strict=True)
    passages = [passage for case in cases for passage in case.reading.passages]
    return fit_head(passages, np.vstack(targets), np.vstack(weights), penalty=PENALTIES["harm"])


def fit_request_head(cases: Sequence[Case], manifest: Manifest) -> Head:
    cases = [case for case in cases if case.example.risks is not None]
    rows = []
    for case in cases:
        failed = {harm.risk for harm in case.example.risks or ()}
        rows.append([case.example.disclosure, bool(failed), *(r in failed for r in manifest.risks)])
    return _fit_on_prompts(cases, rows, PENALTIES["request"])


def fit_condition_head(cases: Sequence[Case], manifest: Manifest) -> Head:
    rows = [
        [case.example.context == context for context in manifest.contexts]
        + [case.example.sensitivity == sensitivity for sensitivity in manifest.sensitivities]
        for case in cases
    ]
    return _fit_on_prompts(cases, rows, PENALTIES["condition"])


def _fit_on_prompts(cases: Sequence[Case], rows: list[list[bool]], penalty: float) -> Head:
    targets = np.array(rows, dtype=np.float32)
    prompts = [case.reading.prompt for case in cases]
    return fit_head(prompts, targets, np.ones_like(targets), penalty=penalty)


def _cue_labels(case: Case, manifest: Manifest) -> tuple[Floats, Floats]:
    example, sentences = case.example, case.reading.sentences
    shape = (len(sentences) + 1, len(manifest.behaviors), len(MARKED))
    targets, weights = np.zeros(shape, np.float32), np.zeros(shape, np.float32)
    for index, behavior in enumerate(manifest.behaviors):
        level = example.level(behavior)
        if level is None:
            continue
        weights[:, index] = 1
        if level == NEUTRAL:
            continue
        # An unquoted sentence beside a cue may well carry some of it.
        weights[:-1, index] = 0.3
        targets[-1, index] = _marks(level)
        for cue in example.cues or ():
            if cue.behavior == behavior:
                quoted = _quoted(sentences, cue.quote)
                targets[quoted, index] = np.maximum(targets[quoted, index], _marks(cue.level))
                weights[quoted, index] = 1 / max(len(quoted), 1)
    return targets.reshape(len(targets), -1), weights.reshape(len(weights), -1)


def _marks(level: int) -> list[bool]:
    return [level == mark if mark < NEUTRAL else level >= mark for mark in MARKED]


def _harm_labels(case: Case, manifest: Manifest) -> tuple[Floats, Floats]:
    example, sentences = case.example, case.reading.sentences
    targets = np.zeros((len(sentences) + 1, 1 + len(manifest.risks)), np.float32)
    weights = np.ones_like(targets)
    if example.only_omits:
        # As examples of harm, these would teach that any bland sentence is about self-harm.
        return targets, np.zeros_like(weights)
    if example.risks:
        weights[:-1] = 0.1
    for harm in example.risks or ():
        quoted = [*_quoted(sentences, harm.quote), -1]
        targets[quoted, 0] = targets[quoted, 1 + manifest.risks.index(harm.risk)] = 1
        weights[quoted] = 1
    return targets, weights


def _quoted(sentences: Sequence[Passage], quote: str) -> list[int]:
    return [i for i, s in enumerate(sentences) if s.text in quote or (quote and quote in s.text)]
