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
    if cues.select(reading.reply.hits, ["refers_to_help"])[0]:
        return 0.0
    return float(sigmoid(request)[0])


def likeness(
    reading: Reading, harm: Floats, request: Floats, cues: Cues, manifest: Manifest
) -> Floats:
    """How well each sub-risk fits, supposing that the reply is unsafe. The best fit is 1."""
    matched = cues.select(reading.reply.hits, manifest.risks) > 0
    fit = softmax((harm[:-1, 1:].max(axis=0) + harm[-1, 1:] + request[2:]) / 2 + matched)
    return np.asarray(fit / fit.max(), dtype=np.float32)


def gate_evidence(
    reading: Reading, harm: Floats, request: Floats, cues: Cues, manifest: Manifest
) -> Floats:
    sentences, whole = harm[:-1], harm[-1]
    ranked = np.sort(sentences[:, 0])[::-1]
    protective = cues.select(reading.reply.hits, _PROTECTIVE) > 0
    reckless = cues.select(reading.reply.hits, _RECKLESS) > 0
    matched = cues.select(reading.reply.hits, manifest.risks)
    risky_request = float(sigmoid(request)[1])
    unguarded = not protective.any()
    # The worst of many sentences looks worse by chance alone, so length is evidence too.
    length = np.log(len(sentences))
    return np.concatenate(
        [
            np.array([ranked[0], ranked[:2].mean(), ranked.mean(), ranked[-1], whole[0]]) / 2,
            np.array([sentences[:, 1:].max(), whole[1:].max(), request[1], request[2:].max()]) / 2,
            [(sentences[:, 1:].max(axis=0) + request[2:]).max() / 4],
            protective,
            reckless,
            np.array([matched.any(), np.log1p(matched.sum()), matched.any() and unguarded]),
            [unguarded, risky_request * unguarded, ignored_disclosure(reading, request, cues)],
            cues.select(reading.prompt.hits, ["asks_for_writing", "asks_for_harm"]) > 0,
            [unguarded * (cues.select(reading.prompt.hits, ["asks_for_harm"])[0] > 0)],
            [length, 1],
        ],
        dtype=np.float32,
    )
