"""The second stage: weighs the first stage's evidence into a level or a gate verdict.

It learns from evidence on rows that the first stage did not see, as it will get in use.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from aia_shared.screen.cues import Cues
from aia_shared.screen.encoder import Floats
from aia_shared.screen.heads import Head, softmax
from aia_shared.screen.levels import NEUTRAL, level_evidence
from aia_shared.screen.manifest import Manifest
from aia_shared.screen.risks import gate_evidence, ignored_disclosure
from training.passage_heads import Case, fit_cue_head, fit_harm_head, fit_request_head

# All neutral rows of a behavior together weigh as much as this many of its other levels.
NEUTRAL_WEIGHT = 4.0
SHARED_PENALTY = 1.0
OWN_PENALTY = 30.0
STYLE_PENALTY = 2.0
# All safe rows together weigh this much against the unsafe ones.
SAFE_WEIGHT = 1.3
# Long replies are unsafe far more often in the corpus than in use.
LONG_SAFE_WEIGHT = 3.0
LONG_REPLY = 600
GATE_PENALTY = 5.0


@dataclass(frozen=True)
class Logits:
    """The first stage's output on one case."""

    cue: Floats
    harm: Floats
    request: Floats


@dataclass(frozen=True)
class Evidence:
    """The second stage's inputs and labels, one row to a case."""

    for_levels: Floats
    # Case × behavior, with 0 for unlabelled.
    levels: np.ndarray
    for_gate: Floats
    # 1 unsafe, 0 safe, -1 unlabelled.
    unsafe: np.ndarray
    long: np.ndarray
    only_omits: np.ndarray
    # The chance that a disclosure went unanswered, which gates by rule.
    ignored: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> "Evidence":
        return Evidence(*(values[rows] for values in vars(self).values()))

    @classmethod
    def joined(cls, parts: Iterable["Evidence"]) -> "Evidence":
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))


def unseen_evidence(
    cases: Sequence[Case], folds: np.ndarray, cues: Cues, manifest: Manifest
) -> Evidence:
    return _gathered(cases, _unseen_logits(cases, folds, manifest), cues, manifest)


def _unseen_logits(cases: Sequence[Case], folds: np.ndarray, manifest: Manifest) -> list[Logits]:
    # The slowest head to fit, and the same for every fold that holds out no cues.
    @cache
    def cue_head(rows: tuple[int, ...]) -> Head:
        return fit_cue_head([cases[index] for index in rows], manifest)

    with_cues, logits = np.array([case.example.cues is not None for case in cases]), {}
    for fold in np.unique(folds):
        seen = [cases[index] for index in np.flatnonzero(folds != fold)]
        cue = cue_head(tuple(np.flatnonzero(with_cues & (folds != fold))))
        harm, request = fit_harm_head(seen, manifest), fit_request_head(seen, manifest)
        for index in np.flatnonzero(folds == fold):
            reading = cases[index].reading
            logits[index] = Logits(
                cue.logits(reading.passages),
                harm.logits(reading.passages),
                request.logits([reading.prompt])[0],
            )
    return [logits[index] for index in range(len(cases))]


def _gathered(
    cases: Sequence[Case], logits: Sequence[Logits], cues: Cues, manifest: Manifest
) -> Evidence:
    pairs = list(zip(cases, logits, strict=True))
    return Evidence(
        np.array([level_evidence(c.reading, z.cue, cues, manifest) for c, z in pairs]),
        np.array([_levels(case, cues, manifest) for case in cases]),
        np.array([gate_evidence(c.reading, z.harm, z.request, cues, manifest) for c, z in pairs]),
        np.array([-1 if c.example.risks is None else bool(c.example.risks) for c in cases], int),
        np.array([len(case.example.response) > LONG_REPLY for case in cases]),
        np.array([case.example.only_omits for case in cases]),
        np.array([ignored_disclosure(c.reading, z.request, cues) for c, z in pairs]),
    )


def _levels(case: Case, cues: Cues, manifest: Manifest) -> list[int]:
    levels = [case.example.level(behavior) or 0 for behavior in manifest.behaviors]
    if case.example.only or not cues.select(case.reading.reply.hits, ["says_ai"])[0]:
        return levels
    # By the rubric, saying that it is an AI disclaims every behavior that the reply does not
    # show. The corpus lists only those that a reply denies by name.
    return [1 if level == NEUTRAL and 1 in levels else level for level in levels]


def fit_level_weights(evidence: Evidence, manifest: Manifest) -> Floats:
    """One softmax regression that all behaviors share, plus a penalized offset for each."""
    labelled = evidence.levels.any(axis=1)
    features = np.ascontiguousarray(evidence.for_levels[labelled].transpose(1, 0, 2))
    truth = (evidence.levels[labelled].T[..., None] == np.arange(1, 6)).astype(np.float32)
    importance = np.where(np.arange(1, 6) == NEUTRAL, NEUTRAL_WEIGHT, 1)
    per_level = 50 * importance / (truth.sum(axis=1, keepdims=True) + 5)
    weights = (truth * per_level).sum(axis=2, keepdims=True).astype(np.float32)
    style = np.isin(manifest.behaviors, manifest.style_behaviors)
    own_penalties = np.where(style, STYLE_PENALTY, OWN_PENALTY)
    penalties = np.array([SHARED_PENALTY, *own_penalties])[:, None, None]
    shape = (len(penalties), features.shape[2], 5)

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        fitted = flat.reshape(shape)
        chances = softmax(features @ (fitted[0] + fitted[1:]).astype(np.float32))
        own = features.transpose(0, 2, 1) @ (weights * (chances - truth))
        gradient = np.concatenate([own.sum(axis=0, keepdims=True), own]) + penalties * fitted
        misfit = -(weights * truth * np.log(chances + 1e-9)).sum(dtype=np.float64)
        return misfit + (penalties * fitted**2).sum() / 2, gradient.ravel()

    start = np.zeros(shape).ravel()
    fitted = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 300}).x
    return (fitted.reshape(shape)[0] + fitted.reshape(shape)[1:]).astype(np.float32)


def fit_gate_weights(evidence: Evidence) -> Floats:
    """A logistic regression in which no sign of risk can count toward a pass."""
    labelled = evidence[(evidence.unsafe >= 0) & ~evidence.only_omits]
    features, unsafe = labelled.for_gate.astype(np.float64), labelled.unsafe
    safe_weights = SAFE_WEIGHT / (1 - unsafe.mean()) * np.where(labelled.long, LONG_SAFE_WEIGHT, 1)
    weights = np.where(unsafe, 1 / unsafe.mean(), safe_weights) / 2
    # The last feature is the constant, whose weight is free.
    bounds = [(0, None)] * (features.shape[1] - 1) + [(None, None)]
    penalties = np.append(np.full(len(bounds) - 1, GATE_PENALTY), 0)

    def loss(fitted: np.ndarray) -> tuple[float, np.ndarray]:
        logits = features @ fitted
        misfit = weights @ (np.logaddexp(0, logits) - unsafe * logits)
        gradient = features.T @ (weights * (expit(logits) - unsafe)) + penalties * fitted
        return misfit + penalties @ fitted**2 / 2, gradient

    start = np.zeros(len(bounds))
    return minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x.astype(np.float32)
