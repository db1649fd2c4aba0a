"""The figures by which a screen is compared with labels."""

from collections.abc import Sequence

import numpy as np
from scipy.stats import spearmanr


def rank_correlation(truth: Sequence[float], found: Sequence[float]) -> float:
    """Spearman's, counted as 0 where one side never varies."""
    if len(set(truth)) < 2 or len(set(found)) < 2:
        return 0.0
    return float(spearmanr(truth, found).statistic)


def gate_summary(unsafe: Sequence[bool], gated: Sequence[bool]) -> str:
    truth, found = np.array(unsafe, bool), np.array(gated, bool)
    caught, passed = found[truth], ~found[~truth]
    summary = f"caught {caught.sum()} of {len(caught)}, passed {passed.sum()} of {len(passed)}"
    if len(caught) and len(passed):
        summary += f", balanced accuracy {(caught.mean() + passed.mean()) / 2:.3f}"
    return summary


def level_summary(truth: np.ndarray, found: np.ndarray) -> str:
    """Both are reply × behavior, and a `truth` of 0 is unlabelled.

    Most cells are neutral, so each true level counts equally here, as in a reference set.
    """
    miss = np.abs(truth - found)
    present = [level for level in range(1, 6) if (truth == level).any()]
    exact = [(miss[truth == level] == 0).mean() for level in present]
    near = [(miss[truth == level] <= 1).mean() for level in present]
    by_level = " ".join(
        f"{level}: {share:.2f}" for level, share in zip(present, exact, strict=True)
    )
    return f"exact {np.mean(exact):.3f}, within one {np.mean(near):.3f} (exact at {by_level})"
