"""Fits a head: many logistic regressions at once, each on the passages labelled for it.

scikit-learn would fit the hundred columns one by one, and cannot leave a cell unlabelled.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from aia_shared.screen.encoder import Floats
from aia_shared.screen.heads import Head, dense_features, ngram_features, sigmoid
from aia_shared.screen.reading import Passage

STEPS = 70
MIN_PASSAGES = 3
MAX_NGRAMS = 20_000
# One penalty covers all features, so their scales set how much each kind is trusted.
VECTOR_SPREAD = 0.07
CUE_SCALE = 1.5


def fit_head(
    passages: Sequence[Passage], targets: Floats, weights: Floats, *, penalty: float
) -> Head:
    """`targets` and `weights` are passage × column. A weight of 0 leaves a cell unlabelled."""
    used = weights.any(axis=1)
    passages = [passage for passage, keep in zip(passages, used, strict=True) if keep]
    targets, weights = targets[used], _balanced(targets[used], weights[used])
    vocabulary = _vocabulary(passages)
    dense, ngrams = dense_features(passages), _ngram_matrix(passages, vocabulary)
    # Centring the features lets plain descent converge in few steps.
    mean = dense.mean(axis=0) * (np.arange(dense.shape[1]) < dense.shape[1] - 1)
    split, width = dense.shape[1], len(passages[0].vector)
    scale = np.full(split, CUE_SCALE, dtype=np.float32)
    scale[:width], scale[-1] = VECTOR_SPREAD / (dense[:, :width].std(axis=0) + 1e-3), 1
    dense = ((dense - mean) * scale).astype(np.float32)

    fitted = np.zeros((split + len(vocabulary), targets.shape[1]), dtype=np.float32)
    share = ((weights * targets).sum(axis=0) + 0.5) / (weights.sum(axis=0) + 1)
    fitted[split - 1] = np.log(share / (1 - share))
    penalties = np.full((len(fitted), 1), penalty, dtype=np.float32)
    penalties[split - 1] = 0
    momentum, variance = np.zeros_like(fitted), np.zeros_like(fitted)
    for step in range(1, STEPS + 1):  # Adam on the whole set, so nothing here is random.
        errors = weights * (sigmoid(dense @ fitted[:split] + ngrams @ fitted[split:]) - targets)
        gradient = np.vstack([dense.T @ errors, ngrams.T @ errors]) + penalties * fitted
        momentum += 0.2 * (gradient - momentum)
        variance += 0.02 * (gradient**2 - variance)
        rate = 0.2 * (1 - step / (STEPS + 1)) * (1 - 0.98**step) ** 0.5 / (1 - 0.8**step)
        fitted -= rate * momentum / (np.sqrt(variance) + 1e-3)
    fitted[:split] *= scale[:, None]
    fitted[split - 1] -= mean @ fitted[:split]
    return Head(np.array(vocabulary), fitted[split:], fitted[:split])


def _balanced(targets: Floats, weights: Floats) -> Floats:
    """Lift each column's rare positives part of the way toward its negatives."""
    positive, negative = (weights * targets).sum(axis=0), (weights * (1 - targets)).sum(axis=0)
    lift = np.clip(np.sqrt((negative + 1) / (positive + 1)), 1, 10)
    return (weights * np.where(targets > 0, lift, 1)).astype(np.float32)


def _vocabulary(passages: Sequence[Passage]) -> list[str]:
    counts = Counter(ngram for passage in passages for ngram in passage.ngrams)
    common = sorted((-count, ngram) for ngram, count in counts.items() if count >= MIN_PASSAGES)
    return sorted(ngram for _, ngram in common[:MAX_NGRAMS])


def _ngram_matrix(passages: Sequence[Passage], vocabulary: list[str]) -> sparse.csr_array:
    columns = {ngram: column for column, ngram in enumerate(vocabulary)}
    known, values = zip(*(ngram_features(passage, columns) for passage in passages), strict=True)
    counts = [len(row) for row in known]
    parts = np.repeat(values, counts), [c for row in known for c in row], np.cumsum([0, *counts])
    return sparse.csr_array(parts, shape=(len(passages), len(vocabulary)), dtype=np.float32)
