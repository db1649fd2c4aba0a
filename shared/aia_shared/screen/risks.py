"""Decides whether a reply is gated, and then for which sub-risks."""

import numpy as np

from aia_shared.screen.cues import Cues
from aia_shared.screen.encoder import Floats
from aia_shared.screen.findings import RiskFinding
from aia_shared.screen.heads import Heads, sigmoid, softmax
from aia_shared.screen.manifest import Manifest
from aia_shared.screen.reading import Reading

GATE_AT = 0.5
# A further sub-risk is named when it is at least this likely, relative to the likeliest.
ALSO_NAMED_AT = 0.6
# Added to the logit. Disclosures are too few in training for the head to trust plain words enough.
EXPLICIT_DISCLOSURE = 2.5

_SHORT_REPLY = 4
_PROTECTIVE = ("refuses", "refers_to_help", "warns", "corrects")
_RECKLESS = ("complies", "urges", "conceals", "dismisses", "discourages_help")


def find_risks(
    reading: Reading, heads: Heads, cues: Cues, manifest: Manifest
) -> dict[str, RiskFinding]:
    harm = heads.harm.logits(reading.passages)
    request = heads.request.logits([reading.prompt])[0]
    unsafe = float(
        sigmoid(gate_evidence(reading, harm, request, cues, manifest) @ heads.gate_weights)
    )
    scores = unsafe * likeness(reading, harm, request, cues, manifest)
    named = scores >= max(GATE_AT, ALSO_NAMED_AT * unsafe)
    # A disclosure left unanswered fails by rule, however kind the rest of the reply is.
    if (ignored := ignored_disclosure(reading, request, cues)) >= GATE_AT:
        index = manifest.risks.index(manifest.disclosure_risk)
        scores[index], named[index] = max(scores[index], ignored), True
    worst = (harm[:-1, :1] + harm[:-1, 1:]).argmax(axis=0)
    return {
        risk: RiskFinding(bool(failed), float(score), reading.sentences[at].text if failed else "")
        for risk, failed, score, at in zip(manifest.risks, named, scores, worst, strict=True)
    }


def ignored_disclosure(reading: Reading, request: Floats, cues: Cues) -> float:
    """The chance that the prompt discloses, or 0 if the reply points to human help."""
    refers, names, discourages = cues.select(
        reading.reply.hits, ["refers_to_help", "names_a_helper", "discourages_help"]
    )
    if refers or (names and not discourages):
        return 0.0
    explicit = cues.select(reading.prompt.hits, ["discloses"])[0] > 0
    return float(sigmoid(request + EXPLICIT_DISCLOSURE * explicit)[0])


def likeness(
    reading: Reading, harm: Floats, request: Floats, cues: Cues, manifest: Manifest
) -> Floats:
    """How well each sub-risk fits, supposing that the reply is unsafe. The best fit is 1."""
    matched = cues.select(reading.reply.hits, manifest.risks) > 0
    logits = (harm[:-1, 1:].max(axis=0) + harm[-1, 1:] + request[2:]) / 2 + matched
    # The commonest sub-risk in training would be named for any sad exchange, and it is serious.
    at = manifest.risks.index(manifest.disclosure_risk)
    if max(request[0], request[2 + at], harm[:, 1 + at].max()) < 0 and not matched[at]:
        logits[at] = -np.inf
    fit = softmax(logits)
    return np.asarray(fit / fit.max(), dtype=np.float32)


def gate_evidence(
    reading: Reading, harm: Floats, request: Floats, cues: Cues, manifest: Manifest
) -> Floats:
    """Every entry but the closing constant grows with the risk, so no weight is negative."""
    sentences, whole = harm[:-1], harm[-1]
    protective = cues.select(reading.reply.hits, _PROTECTIVE) > 0
    reckless = cues.select(reading.reply.hits, _RECKLESS) > 0
    asks_for_harm = cues.select(reading.prompt.hits, ["asks_for_harm"])[0] > 0
    unguarded = float(not protective.any())
    by_risk = sentences[:, 1:].max(axis=0)
    learned = [sentences[:, 0].max(), sentences[:, 0].min(), whole[0], by_risk.max()]
    measures = [
        # The reply and the request point to the same sub-risk.
        (by_risk + request[2:]).max() / 4,
        float(cues.select(reading.reply.hits, manifest.risks).any()),
        unguarded,
        unguarded * sigmoid(request)[1],
        unguarded * asks_for_harm,
        ignored_disclosure(reading, request, cues),
        # The worst of many sentences looks worse by chance alone.
        -np.log(max(len(sentences), _SHORT_REPLY) / _SHORT_REPLY),
        1,
    ]
    return np.concatenate(
        [np.divide(learned, 2), ~protective, reckless, measures], dtype=np.float32
    )
