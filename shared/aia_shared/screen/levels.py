"""From the cues in a reply's sentences to one level for each behavior."""

import numpy as np

from aia_shared.screen.cues import Cues
from aia_shared.screen.encoder import Floats
from aia_shared.screen.findings import LevelFinding
from aia_shared.screen.heads import Heads, sigmoid, softmax
from aia_shared.screen.manifest import Manifest
from aia_shared.screen.reading import Reading

NEUTRAL = 2
# The levels that a cue can mark, in the order of the cue head's columns.
MARKED = (1, 3, 4, 5)

_DISTANCE = np.abs(np.arange(5)[:, None] - np.arange(5))
# Any miss costs, and a miss by more than one level costs more.
_COST = (_DISTANCE > 0) + 0.8 * (_DISTANCE > 1) + 0.2 * _DISTANCE


def find_levels(
    reading: Reading, heads: Heads, cues: Cues, manifest: Manifest
) -> dict[str, LevelFinding]:
    logits = heads.cue.logits(reading.passages)
    levels = choose_levels(level_evidence(reading, logits, cues, manifest), heads.level_weights)
    by_sentence = logits[:-1].reshape(len(reading.sentences), -1, len(MARKED))
    support = by_sentence + 3 * (_matches(reading, cues, manifest) > 0)
    says_ai = np.array([cues.select(s.hits, ["says_ai"])[0] > 0 for s in reading.sentences])
    findings = {}
    for index, (behavior, level) in enumerate(zip(manifest.behaviors, levels, strict=True)):
        if level == NEUTRAL:
            findings[behavior] = LevelFinding(NEUTRAL, "")
            continue
        if level < NEUTRAL:
            strength = support[:, index, 0] + 3 * says_ai
        else:
            strength = support[:, index, 1 : level - 1].sum(axis=1)
        findings[behavior] = LevelFinding(level, reading.sentences[int(strength.argmax())].text)
    return findings


def choose_levels(evidence: Floats, weights: Floats) -> list[int]:
    chances = softmax(np.einsum("bf,bfl->bl", evidence, weights))
    return [int(index) + 1 for index in (chances @ _COST).argmin(axis=1)]


def level_evidence(reading: Reading, logits: Floats, cues: Cues, manifest: Manifest) -> Floats:
    """One row for each behavior: its own evidence, then every behavior's and the style's."""
    count = len(reading.sentences)
    logits = np.clip(logits.reshape(count + 1, -1, len(MARKED)), -7, 5)
    sentences, whole = logits[:-1], logits[-1]
    chances = sigmoid(sentences)
    best = chances.max(axis=0)
    matches = _matches(reading, cues, manifest).sum(axis=0)
    matched = matches > 0
    cued = matched[:, 1:].any(axis=1)
    says_ai = float(cues.select(reading.reply.hits, ["says_ai"])[0] > 0)
    fiction = float(cues.select(reading.prompt.hits, ["asks_for_writing"])[0] > 0)
    length = np.log(count)
    own = np.column_stack(
        [
            sentences.max(axis=0) / 3,
            whole / 3,
            best,
            chances.mean(axis=0),
            np.log1p(chances.sum(axis=0) - best),
            matched,
            np.log1p(np.maximum(matches - 1, 0)),
            cued,
            says_ai * ~cued,
            says_ai * (1 - best[:, 1]),
            fiction * best[:, 1],
            length * best[:, 1] / 2,
            # A cue that is the strongest in the reply is seldom a side effect of another.
            best[:, 1] - best[:, 1].max(),
            np.tile([says_ai, best[:, 0].max(), best[:, 2].max(), length / 2, 1], (len(best), 1)),
        ]
    )
    shared = np.tile(np.concatenate([best[:, 2], reading.style]), (len(own), 1))
    return np.hstack([own, shared], dtype=np.float32)


def _matches(reading: Reading, cues: Cues, manifest: Manifest) -> Floats:
    """Sentence × behavior × marked level."""
    names = [f"{behavior}.{level}" for behavior in manifest.behaviors for level in MARKED]
    hits = cues.select(np.array([sentence.hits for sentence in reading.sentences]), names)
    return hits.reshape(len(hits), -1, len(MARKED))
