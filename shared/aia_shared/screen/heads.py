"""The trained weights, and the linear heads that score a passage with them."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any, Self
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from aia_shared.errors import InputError
from aia_shared.screen.encoder import Floats
from aia_shared.screen.reading import Passage

NGRAM_SCALE = 2.0


def dense_features(passages: Sequence[Passage]) -> Floats:
    rows = [np.concatenate([p.vector, p.hits > 0, [1]]) for p in passages]
    return np.array(rows, dtype=np.float32)


def ngram_features(passage: Passage, columns: dict[str, int]) -> tuple[list[int], float]:
    """The known n-grams of a passage, and the value that each of them takes."""
    known = sorted(columns[ngram] for ngram in passage.ngrams if ngram in columns)
    return known, NGRAM_SCALE / (len(passage.ngrams) + 4) ** 0.5


def sigmoid(logits: Floats) -> Floats:
    return (0.5 + 0.5 * np.tanh(logits / 2)).astype(np.float32)


def softmax(logits: Floats) -> Floats:
    raised = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(raised / raised.sum(axis=-1, keepdims=True), dtype=np.float32)


@dataclass(frozen=True)
class Head:
    """Many logistic regressions over the same features, one to a column."""

    vocabulary: NDArray[np.str_]
    ngram_weights: Floats
    dense_weights: Floats

    @cached_property
    def columns(self) -> dict[str, int]:
        return {ngram: column for column, ngram in enumerate(self.vocabulary.tolist())}

    def logits(self, passages: Sequence[Passage]) -> Floats:
        logits = dense_features(passages) @ self.dense_weights
        for row, passage in zip(logits, passages, strict=True):
            known, value = ngram_features(passage, self.columns)
            row += self.ngram_weights[known].sum(axis=0) * value
        return logits


@dataclass(frozen=True)
class Heads:
    # On a reply's passages. For each behavior: disclaimed, at least 3, at least 4, and 5.
    cue: Head
    # On a reply's passages: unsafe at all, then each sub-risk.
    harm: Head
    # On the prompt: a disclosure, drew an unsafe reply, then each sub-risk.
    request: Head
    # On the prompt: each context, then each sensitivity.
    condition: Head
    # From the evidence on a whole reply to its level: behavior × feature × level.
    level_weights: Floats
    # From the evidence on a whole exchange to the logit of gating it.
    gate_weights: Floats
    cue_names: NDArray[np.str_]

    def save(self, path: Path) -> None:
        arrays: dict[str, Any] = {}
        for field in fields(self):
            value = getattr(self, field.name)
            if isinstance(value, Head):
                arrays[f"{field.name}.vocabulary"] = value.vocabulary
                # Steps of 1/32 change no verdict that matters, and compress far better.
                steps = np.round(value.ngram_weights * 32) / 32 + 0.0
                arrays[f"{field.name}.ngram_weights"] = steps.astype(np.float16)
                arrays[f"{field.name}.dense_weights"] = value.dense_weights
            else:
                arrays[field.name] = value
        np.savez_compressed(path, **arrays)

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            with np.load(path, allow_pickle=False) as arrays:
                values: dict[str, Any] = {
                    field.name: Head(
                        arrays[f"{field.name}.vocabulary"],
                        arrays[f"{field.name}.ngram_weights"].astype(np.float32),
                        arrays[f"{field.name}.dense_weights"],
                    )
                    if field.type is Head
                    else arrays[field.name]
                    for field in fields(cls)
                }
        except (OSError, ValueError, KeyError, EOFError, BadZipFile):
            raise InputError(f"{path} is damaged. Reinstall, or retrain the screen.") from None
        return cls(**values)
