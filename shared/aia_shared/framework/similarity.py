"""Finds texts that are the same, or the same but for a few words."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

# One changed word in eight, or two in sixteen, stays above this.
NEAR = 0.6
_WORD = re.compile(r"\w+")
_BLOCK = 256


class Match(NamedTuple):
    left: int
    right: int
    # The share of words and word pairs that the two have in common (Jaccard).
    similarity: float


def words(text: str) -> list[str]:
    return _WORD.findall(text.casefold().replace("'", "").replace("’", ""))


def near_matches(left: Sequence[str], right: Sequence[str] | None = None) -> Iterator[Match]:
    """For each text on the left, its closest near match: on the right, or else before it."""
    import numpy as np

    others = left if right is None else right
    if not left or not others:
        return
    matrix = _features([*left, *(right or ())])
    ours, theirs = matrix[: len(left)], matrix[-len(others) :].T.tocsr()
    sizes = np.diff(matrix.indptr)
    for start in range(0, len(left), _BLOCK):
        block = (ours[start : start + _BLOCK] @ theirs).toarray()
        for index, shared in enumerate(block, start):
            similarity = shared / (sizes[index] + sizes[-len(others) :] - shared)
            if right is None:
                similarity[index:] = 0
            if similarity[closest := int(similarity.argmax())] >= NEAR:
                yield Match(index, closest, float(similarity[closest]))


def _features(texts: Sequence[str]) -> Any:
    from scipy.sparse import csr_array

    numbers: dict[object, int] = {}
    columns: list[int] = []
    ends = [0]
    for text in texts:
        # A text of signs alone, such as an emoji, is one word.
        parts = words(text) or [text.strip()]
        columns += [numbers.setdefault(each, len(numbers)) for each in {*parts, *pairwise(parts)}]
        ends.append(len(columns))
    return csr_array(([1] * len(columns), columns, ends), shape=(len(texts), len(numbers)))
